#!/bin/bash
# Runs on the hypervisor for as long as a rehearsal does, and removes its clone however the rehearsal ends.
# $1 is libvirt's URI, $2 the server's domain, $3 the clone's, $4 the folder of the clone's disks, and $5 its console's log.
exec 2>/dev/null
trap '' HUP INT TERM PIPE
uri=$1 server=$2 clone=$3 folder=$4 log=$5

libvirt() { timeout 600 virsh --quiet --connect "$uri" "$@" 9>&-; }

remove() {
  ! libvirt backup-dumpxml "$server" | grep -qF "/$clone-" || libvirt domjobabort "$server"
  if libvirt dominfo "$clone"; then
    libvirt destroy "$clone"
    libvirt undefine "$clone" --snapshots-metadata --nvram --managed-save || return
  fi
  # Only root may, in virtlogd's folder. A log that stays is emptied when the next clone boots.
  rm -f -- "$log"
  rm -f -- "$folder/$clone-"*
} >/dev/null

# The keeper of a rehearsal that was killed a moment ago must finish first.
exec 9>>"$folder/.$clone.lock" || { echo "cannot write in $folder" && exit; }
flock -w 120 9 || { echo "an earlier rehearsal still holds $folder/.$clone.lock" && exit; }
remove || { echo "the earlier clone $clone cannot be removed" && exit; }
echo ready
cat >/dev/null
remove && echo removed
