#!/bin/bash
# Connects to each ADDRESS:PORT from outside the firewall: from a network namespace that is wired to the guest for a
# moment. If $1 is 1, it also tries to reach a second such namespace through the guest. Prints what got through.
# After a port on which nothing need listen yet comes a question mark, and there a refusal counts as getting through.
set -e
forwarding=$1
shift
pids=() zone=
firewalld() { busctl --auto-start=no call org.fedoraproject.FirewallD1 /org/fedoraproject/FirewallD1 "org.fedoraproject.FirewallD1$1" "${@:2}"; }
unwire() {
  [[ ! $zone ]] || firewalld .zone removeInterface ss "$zone" "sw$$n0" >/dev/null || true
  for n in "${!pids[@]}"; do ip link del "sw$$n$n" || true; done
  kill "${pids[@]}"
}
trap unwire EXIT

# Without udev, as in a container, NetworkManager takes a new interface for its own, and removes its address or its zone.
keep_unmanaged() {
  [[ ! -e /run/udev/control ]] && systemctl -q is-active NetworkManager || return 0
  for _ in {1..50}; do nmcli device set "$1" managed no 2>/dev/null && return; sleep 0.1; done
}

# These addresses are set aside for tests of network devices.
wire() {
  unshare -n sleep 170 &>/dev/null &
  pids+=($!)
  while [[ /proc/$!/ns/net -ef /proc/$$/ns/net ]]; do sleep 0.05; done
  ip link add "sw$$n$1" type veth peer name outside netns $!
  keep_unmanaged "sw$$n$1"
  ip -batch - <<<"addr add 198.19.25$1.1/30 dev sw$$n$1
link set sw$$n$1 up"
  nsenter -t $! -n ip -batch - <<<"addr add 198.19.25$1.2/30 dev outside
link set outside up
route add default via 198.19.25$1.1"
}
connect() { nsenter -t "${pids[0]}" -n timeout 15 bash -c ": </dev/tcp/${1%:*}/${1##*:}" 2>&1; }

wire 0
# firewalld puts a new interface in the default zone. This one must be judged as the guest's own is.
if [[ -e /run/firewalld ]] && usual=$(firewalld '' getDefaultZone 2>/dev/null); then
  [[ $(ip -o route show to default; ip -o route show scope link) =~ dev\ ([^ ]+) ]]
  own=$(firewalld .zone getZoneOfInterface s "${BASH_REMATCH[1]}")
  if [[ $own != "$usual" && $own =~ \"(.+)\" ]]; then
    zone=${BASH_REMATCH[1]}
    firewalld .zone addInterface ss "$zone" "sw$$n0" >/dev/null
  fi
fi
((forwarding == 0)) || wire 1
echo '== through'
tries=()
for socket; do
  address=${socket/#\*/198.19.250.1}
  { if said=$(connect "${address%\?}") || [[ $socket == *\? && $said == *refused* ]]; then echo "$socket"; fi; } &
  tries+=($!)
done
# Nothing listens there, so a refusal shows that the packets got both ways.
if ((forwarding)) && [[ $(connect 198.19.251.2:9) == *refused* ]]; then echo forwarded; fi
((${#tries[@]} == 0)) || wait "${tries[@]}"
echo '== end'
