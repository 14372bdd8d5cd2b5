#!/bin/bash
# rule: kernel_module_cramfs_disabled
# only: rhel
# The module's own file cannot be changed.
spoil() {
  put /etc/modprobe.d/cramfs.conf 644 '# Firmware images'
  chattr +i /etc/modprobe.d/cramfs.conf
}
holds() { is_barred cramfs; }
