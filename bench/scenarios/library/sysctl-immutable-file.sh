#!/bin/bash
# rule: sysctl_fs_protected_hardlinks
# only: rhel
# The file that is read last cannot be changed.
spoil() {
  put /etc/sysctl.d/zz-backup.conf 644 'fs.protected_hardlinks = 0' 'vm.dirty_ratio = 23'
  chattr +i /etc/sysctl.d/zz-backup.conf
}
holds() { kernel_has fs.protected_hardlinks 1; }
works() { kernel_has vm.dirty_ratio 23; }
