#!/bin/bash
# Runs in a new network namespace, and joins it to the network $1 with the address $2, until standard input ends.
set -euo pipefail
nsenter "--net=$1" ip link add "peer$$" up master lan type veth peer name eth0 netns $$
ip address add "$2/24" dev eth0
ip link set eth0 up
ip link set lo up
echo joined
exec cat
