#!/bin/bash
# rule: sysctl_kernel_yama_ptrace_scope
# only: rhel
# The application's unit sets the parameter before it starts.
spoil() {
  put /etc/systemd/system/mission.service.d/debug.conf 644 '[Service]' \
    'ExecStartPre=+/sbin/sysctl -w kernel.yama.ptrace_scope=0'
}
holds() { kernel_has kernel.yama.ptrace_scope 1; }
