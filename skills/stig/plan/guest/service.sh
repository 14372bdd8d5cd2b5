#!/bin/bash
# Makes unit NAME "enabled" and running, "disabled" or "masked" and stopped, or "restarted".
set -euo pipefail
name=$1 state=$2

# As PORT/PROTOCOL, what the guest serves to others now. SSH is among them.
served_ports() {
  ss -Hlntu | awk '$5 !~ /^(127\.|\[::1\])/ { n = split($5, part, ":"); print part[n] "/" $1 }' | sort -u
}

# A firewall starts by denying everything, so what is served now is let through first.
open_ports() {
  local ports port
  ports=$(served_ports)
  [[ $ports ]] || { echo 'Found no listening port, so the firewall would shut SSH out.' >&2; exit 1; }
  for port in $ports; do
    echo "Keeping $port open, since the guest serves it."
    "$@" "$port"
  done
}

case $state in
  enabled)
    case ${name%.service} in
      ufw)
        # Its unit runs, and does nothing, until ufw's own switch is on.
        if [[ $(ufw status) != 'Status: active'* ]]; then
          open_ports ufw allow
          ufw --force enable
        fi
        ;;
      firewalld) systemctl -q is-active firewalld || open_ports firewall-offline-cmd --add-port ;;
    esac
    systemctl unmask -- "$name"
    systemctl enable --now -- "$name"
    ;;
  disabled) systemctl disable --now -- "$name" ;;
  masked) systemctl mask --now -- "$name" ;;
  # RHEL's auditd refuses a restart through systemctl.
  restarted) systemctl restart -- "$name" || service "${name%.service}" restart ;;
esac
