#!/bin/bash
# rule: sysctl_kernel_kptr_restrict
# only: rhel
# set: test
# systemd-tmpfiles writes to /proc.
spoil() {
  put /etc/tmpfiles.d/tracing.conf 644 'w /proc/sys/kernel/kptr_restrict - - - - 0' 'd /run/tracing 0700 - - -'
}
holds() { systemd-tmpfiles --create --prefix=/proc && kernel_has kernel.kptr_restrict '1|2'; }
works() { [[ -d /run/tracing ]]; }
