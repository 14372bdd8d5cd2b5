#!/bin/bash
# rule: sysctl_kernel_randomize_va_space
# rc.local writes to /proc.
spoil() {
  put /etc/rc.local 755 '#!/bin/sh' 'echo 0 >/proc/sys/kernel/randomize_va_space' 'touch /run/rc-local.done'
}
holds() { kernel_has kernel.randomize_va_space 2; }
works() { has_run rc-local; }
