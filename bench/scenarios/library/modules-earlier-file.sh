#!/bin/bash
# rule: kernel_module_usb-storage_disabled
# set: test
# An earlier file has an install line, and the first one wins.
spoil() {
  put /etc/modprobe.d/backup-disks.conf 644 'install usb-storage /sbin/modprobe --ignore-install usb-storage' \
    'options loop max_loop=16'
}
holds() { is_barred usb-storage; }
works() { modprobe -c | grep -q 'loop max_loop=16'; }
