#!/bin/bash
# Prints what shows that the server is in use, a sign to a line. $1 is our own account.
exec 2>/dev/null
ss -Hltnp | awk '!/"sshd"/ { n = split($4, part, ":"); print part[n] }' | sort -u | while read -r port; do
  clients=$(ss -Htn state established state time-wait "sport = :$port" | awk '$NF !~ /^(127\.|\[::1\]|\[::ffff:127\.)/' | wc -l)
  ((clients == 0)) || echo "Port $port has had $clients connections from other hosts in the last minute"
done
others=$(who | awk -v own="$1" '$1 != own { print $1 }' | sort -u | xargs)
[[ -z $others ]] || echo "Logged in: $others"
exit 0
