#!/bin/bash
# Boots the container whose disk is in the folder $1, with SSH on $2:$3, and again whenever it reboots.
# This is the first process of new process and mount namespaces, so all that it starts and mounts ends with it.
set -euo pipefail
folder=$1

mount -t tmpfs tmpfs /run
mkdir /run/root
# Its writes are not flushed, as a lab VM's are not.
mount -o loop,nobarrier "$folder/disk" /run/root

# The container's network is one bridge, in a namespace that has no other card and so no route out.
touch /run/lan
unshare --net=/run/lan ip -batch - <<'END'
link add lan address 02:00:0a:00:02:02 type bridge
address add 10.0.2.2/24 dev lan
link add spare type veth peer name spare-end
link set spare master lan up
link set spare-end up
link set lan up
END
socat "TCP-LISTEN:$3,bind=$2,reuseaddr,fork,nodelay,backlog=64" \
  'EXEC:nsenter --net=/run/lan socat - TCP\:10.0.2.15\:22\,nodelay,nofork' 2>/dev/null &
socat -u UNIX-RECV:/run/news "OPEN:$folder/news,append" &

# The console's log is on this machine's disk, so it has a limit.
exec > >(stdbuf -o0 head -c 10M && cat >/dev/null) 2>&1
export NOTIFY_SOCKET=/run/news SYSTEMD_NSPAWN_TMPFS_TMP=0 SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1
trap 'kill -TERM $!; wait $!; exit' TERM

# nspawn exits with 133 to ask for a reboot.
status=133
while ((status == 133)); do
  # In a time namespace, its uptime counts from its own boot.
  monotonic=$(awk '/^now at/ { print int($3 / 1e9); exit }' /proc/timer_list)
  uptime=$(cut -d . -f 1 /proc/uptime)
  # The user namespace is what makes it safe to run fixes here: root inside is nobody to this machine's kernel.
  nsenter --net=/run/lan unshare --time --monotonic "-$monotonic" --boottime "-$uptime" \
    systemd-nspawn --quiet --boot --directory=/run/root --machine=lab --settings=no --register=no --keep-unit \
    --private-users=1048576:65536 --private-users-ownership=map --network-bridge=lan \
    --resolv-conf=off --timezone=off --link-journal=no --console=read-only --notify-ready=yes &
  status=0
  wait $! || status=$?
done
