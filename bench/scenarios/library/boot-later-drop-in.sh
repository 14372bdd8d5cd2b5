#!/bin/bash
# rule: grub2_audit_argument
# only: debian
# A drop-in of GRUB's replaces the kernel's arguments.
spoil() {
  need_audit
  put /etc/default/grub.d/50-cloud.cfg 644 'GRUB_CMDLINE_LINUX="console=ttyS0 loglevel=4 net.ifnames=1"'
  update-grub
}
holds() { grep -qw audit=1 /proc/cmdline; }
works() { grep -qw net.ifnames=1 /proc/cmdline; }
