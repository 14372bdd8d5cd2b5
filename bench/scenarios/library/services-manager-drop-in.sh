#!/bin/bash
# rule: disable_ctrlaltdel_burstaction
# only: rhel
# set: test
# A vendor's drop-in overrides systemd's main file.
spoil() { put /usr/lib/systemd/system.conf.d/zz-console.conf 644 '[Manager]' 'CtrlAltDelBurstAction=reboot-force'; }
holds() { [[ $(systemctl show -P CtrlAltDelBurstAction) == none ]]; }
