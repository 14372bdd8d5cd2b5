#!/bin/bash
# Prints what is mounted now or by /etc/fstab, with each helper of mount that it needs and the package that has it, and the
# folders that the automounter serves.
source ../../host/platform/platform.sh
exec 2>/dev/null
echo '== helped'
awk '!/^\s*#/ && $3 !~ /^(ext.|xfs|tmpfs|vfat)$/ { print $2, $3 }' /proc/mounts /etc/fstab | sort -u | while read -r point type; do
  helper=/sbin/mount.${type%%.*}
  [[ ! -e $helper ]] || echo "$point $helper $(package_of "$helper")"
done
echo '== automounted'
awk '$3 == "autofs" && $1 !~ /^systemd/ { print $2, $1 }' /proc/mounts | while read -r point map; do
  # The distribution's own maps are there whether or not anybody uses them.
  [[ $map != @(-hosts|/etc/auto.misc|/etc/auto.net) ]] || grep -q " $point/" /proc/mounts || continue
  echo "$point"
done
echo '== end'
