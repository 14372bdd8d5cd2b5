#!/bin/bash
# Makes the peer's network namespace, and the cable to it.
set -euo pipefail
[[ ! -e /run/netns/peer ]] || exit 0
ip -batch - <<'END'
netns add peer
link add to-peer type veth peer name uplink netns peer
address add 192.168.77.1/24 dev to-peer
link set to-peer up
END
nsenter --net=/run/netns/peer ip -batch - <<'END'
address add 192.168.77.2/24 dev uplink
address add 192.168.77.66/24 dev uplink
link set uplink up
link set lo up
END
