#!/bin/bash
# rule: file_permissions_var_log
# systemd-tmpfiles opens the folder at each boot.
spoil() { put /etc/tmpfiles.d/zz-orders.conf 644 'z /var/log 0775 - - -' 'd /run/orders 0700 - - -'; }
holds() { mode_within /var/log 755; }
works() { [[ -d /run/orders ]]; }
