#!/bin/bash
# Adds the comma-separated SERVERS to the resolver's, and to NetworkManager's connections, which would write over them.
# EARLIER, where it is given, is taken out of both.
set -euo pipefail
earlier=${2-}
if systemctl -q is-active NetworkManager; then
  for active in $(nmcli -g UUID,DEVICE,TYPE connection show --active | sed -nE 's/:(802-3-ethernet|bond|team|vlan)$//p'); do
    [[ $(nmcli -g ipv4.method connection show "${active%:*}") != disabled ]] || continue
    [[ -z $earlier ]] || nmcli connection modify "${active%:*}" -ipv4.dns "$earlier"
    nmcli connection modify "${active%:*}" +ipv4.dns "$1"
    nmcli device reapply "${active#*:}"
  done
fi
[[ -z $earlier ]] || sed -i --follow-symlinks -E "/^\s*nameserver\s+${earlier//./\\.}\s*$/d" /etc/resolv.conf
[[ -z $(tail -c1 /etc/resolv.conf) ]] || echo >>/etc/resolv.conf
for server in ${1//,/ }; do
  grep -qxF "nameserver $server" /etc/resolv.conf || echo "nameserver $server" >>/etc/resolv.conf
done
