#!/bin/bash
# Makes unit NAME "enabled" and running, "disabled" or "masked" and stopped, or "restarted".
set -euo pipefail
name=$1 state=$2
case $state in
  enabled)
    systemctl unmask -- "$name"
    systemctl enable --now -- "$name"
    ;;
  disabled) systemctl disable --now -- "$name" ;;
  masked)
    # systemctl does not put its link over a file or another link. It reads no file with this ending.
    for file in "/etc/systemd/system/$name"{,.service}; do
      [[ ! -f $file ]] || mv --backup=numbered -vT -- "$file" "$file.before-mask"
    done
    systemctl mask --now -- "$name"
    ;;
  # RHEL's auditd refuses a restart through systemctl.
  restarted) systemctl restart -- "$name" || service "${name%.service}" restart ;;
esac
