#!/bin/bash
# relabel PATH [LABEL]: gives a file that label, or failing that the policy's.
relabel() {
  [[ -e /sys/fs/selinux/enforce ]] || return 0
  if [[ ${2-} ]]; then chcon -h -- "$2" "$1"; else restorecon -- "$1"; fi
}
