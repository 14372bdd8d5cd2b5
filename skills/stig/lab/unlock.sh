#!/bin/bash
# Types the passphrase in the file $2 at the console of the domain $1, if its boot asks for one.
set -euo pipefail
virsh() { command virsh --quiet --connect qemu:///system "$@"; }
while ((SECONDS < 600)); do
  ! virsh qemu-agent-command "$1" --timeout 2 '{"execute": "guest-ping"}' &>/dev/null || exit 0
  if [[ $(tail -n 1 "/var/log/libvirt/qemu/$1-console.log") == *'Enter passphrase'* ]]; then
    # QEMU looks only once a second whether somebody has opened the console.
    { sleep 3 && cat "$2" && sleep 3; } >"$(virsh ttyconsole "$1")"
    exit
  fi
  sleep 2
done
echo "$1 neither came up nor asked for its passphrase." >&2
exit 1
