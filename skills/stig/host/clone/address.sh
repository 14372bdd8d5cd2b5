#!/bin/bash
# Writes out what the server holds in memory, so that a copy of its disks has it. Then prints sshd's ports, and a line
# "ADDRESS/PREFIX MAC" for each IPv4 address.
sync
ss -Hltnp | awk '/"sshd"/ { n = split($4, part, ":"); print part[n] }' | xargs
ip -o -4 address show scope global | while read -r _ card _ address _; do
  echo "$address $(<"/sys/class/net/$card/address")"
done
