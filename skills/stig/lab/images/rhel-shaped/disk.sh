#!/bin/bash
# Makes a VM's disk, $1, of the RHEL-shaped guest's tree.
source "$(dirname "$0")/../shared/disk-steps.sh"
mapfile -t layout < <(grep -v '^#' "$(dirname "$0")/layout.txt")

# Each folder is emptied once it has a partition, so work on a copy.
cp -a "$root" "$work/root"
root=$work/root

truncate -s 10260M "$work/disk.raw"
dd if="$root/boot/grub2/i386-pc/boot.img" of="$work/disk.raw" bs=440 count=1 conv=notrunc status=none
dd if="$root/boot/grub2/core.img" of="$work/disk.raw" bs=512 seek=1 conv=notrunc status=none
start=1 table=
for part in "${layout[@]}"; do
  folder=$root${part%:*} size=${part#*:}
  mke2fs -q -F -t ext4 -L "${part%:*}" -d "$folder" -E "offset=$((start << 20)),lazy_itable_init=0" "$work/disk.raw" "${size}M"
  debugfs -w -R "set_inode_field / mode 04$(stat -c %04a "$folder")" "$work/disk.raw?offset=$((start << 20))" 2>/dev/null
  find "$folder" -xdev -mindepth 1 -delete
  table+="start=${start}MiB, size=${size}MiB"$'\n'
  # The first is a primary partition, and the rest lie in an extended one.
  ((start > 1)) || table+="start=$((start + size))MiB, type=5"$'\n'
  start=$((start + size + 2))
done
said=$(sfdisk --quiet --wipe never --wipe-partitions never "$work/disk.raw" <<<"$table" 2>&1) || { echo "$said" >&2 && exit 1; }
finish
