#!/bin/bash
# Prints the state of the running kernel that a fix can change without touching a file.
exec 2>/dev/null
echo '== sysctl'
find /proc/sys -type f -perm -u=rw ! -name ns_last_pid ! -name 'stat_refresh' ! -name stable_secret -exec grep -H '' {} +
echo '== audit'
if command -v auditctl >/dev/null; then auditctl -l | grep -v '^No rules'; fi
echo '== firewall'
# Asking for the rules would itself load the modules.
if [[ -d /sys/module/nf_tables || -d /sys/module/ip_tables ]]; then
  { nft -s list ruleset || iptables -S; } | grep -v '^-P .* ACCEPT$'
fi
exit 0
