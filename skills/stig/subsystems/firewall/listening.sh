#!/bin/bash
# Prints the protocol, the address and the unit of each socket on which a service listens.
source ../services/unit-of.sh
echo '== sockets'
sockets=$(ss -Hlntup) || exit
while read -r protocol _ _ _ address _ process; do
  [[ $process =~ pid=([0-9]+) ]] || continue
  pid=${BASH_REMATCH[1]} unit=init.scope
  # RPC's helpers take another port at each start.
  [[ $process != *'"rpc.'* ]] || continue
  ((pid == 1)) || unit_of "/proc/$pid" || continue
  echo "$protocol $address $unit"
done <<<"$sockets" 2>/dev/null
echo '== forwarding'
cat /proc/sys/net/ipv4/ip_forward
echo '== end'
