#!/bin/bash
# Prints files, in places that no listing covers, that changed after the time $1. The other arguments are looked at
# themselves. With "all" as $2, so is every local file whose mode, owner or label changed while its content did not.
since=@$1 extent=$2
shift 2
exec 2>/dev/null
(($# == 0)) || find "$@" -maxdepth 0 -type f -newerct "$since" -print
if [[ $extent == all ]]; then
  mapfile -t disks < <(findmnt -rno TARGET -t ext2,ext3,ext4,xfs,btrfs,zfs)
  find "${disks[@]}" -xdev -regextype posix-extended -regex '/(etc|usr|opt|boot|tmp|var/(log|cache|tmp|lib/(dpkg|apt|rpm|dnf|aide|selinux|fapolicyd)))' -prune \
    -o -newerct "$since" ! -newermt "$since" -print | head -n 100
fi
exit 0
