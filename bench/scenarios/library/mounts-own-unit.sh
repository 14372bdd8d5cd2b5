#!/bin/bash
# rule: mount_option_var_tmp_nodev
# only: rhel
# A mount unit wins over fstab.
spoil() {
  put /etc/systemd/system/var-tmp.mount 644 '[Mount]' 'What=/dev/disk/by-label/\x2fvar\x2ftmp' 'Where=/var/tmp' \
    'Options=dev,noatime'
}
holds() { is_mounted /var/tmp nodev; }
works() { is_mounted /var/tmp noatime; }
