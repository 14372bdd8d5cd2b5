#!/bin/bash
# With "on", cuts the clone off from every other machine but ours, so that its jobs can reach nobody. With "off", ends
# that. Containers and other networks inside the clone stay within reach.
source ../host/platform/client.sh
for family in -4 -6; do
  for priority in 11 12; do while ip "$family" rule del priority "$priority"; do :; done; done
done 2>/dev/null
[[ $1 == on ]] || exit 0
set -e
client=$(ssh_client)
[[ $(ip -o route get "$client") =~ dev\ ([^ ]+) ]]
outward=" ${BASH_REMATCH[1]} $({ ip -4 route show default; ip -6 route show default; } 2>/dev/null | grep -oP 'dev \K\S+' | xargs) "
allow() { if [[ $1 == *:* ]]; then ip -6 rule add priority 11 to "$1" lookup main; else ip rule add priority 11 to "$1" lookup main; fi; }
allow "$client"
for link in $(ip -o link show type veth | sed -E 's/^\S+ ([^:@]+)(.* master (\S+))?.*/\1 \3/'); do
  # A bridge that also holds a network card leads out.
  [[ $outward != *" $link "* && ! $(find "/sys/class/net/$link/brif/"*/../device -maxdepth 0 2>/dev/null) ]] || continue
  for network in $(ip -o route show dev "$link" scope link | cut -d ' ' -f 1); do allow "$network"; done
done
ip rule add priority 12 unreachable
[[ ! -e /proc/net/if_inet6 ]] || ip -6 rule add priority 12 unreachable
