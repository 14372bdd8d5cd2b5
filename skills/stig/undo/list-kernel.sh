#!/bin/bash
# Prints the state of the running kernel that a fix can change without touching a file.
exec 2>/dev/null
echo '== sysctl'
find /proc/sys \( -name binfmt_misc -o -name neigh -o -name ns_last_pid -o -name stat_refresh -o -name stable_secret \
  -o -name tcp_fastopen_key \) \
  -prune -o -type f -perm -u=rw -exec grep -H '' {} +
echo '== selinux'
cat /sys/fs/selinux/enforce && echo
echo '== audit'
if command -v auditctl >/dev/null; then auditctl -l | grep -v '^No rules'; fi
echo '== firewall'
# Asking for the rules would itself load the modules.
if [[ -d /sys/module/nf_tables || -n $(</proc/net/ip_tables_names) ]]; then
  { nft -s list ruleset || iptables -S; } | grep -v '^-P .* ACCEPT$'
fi
exit 0
