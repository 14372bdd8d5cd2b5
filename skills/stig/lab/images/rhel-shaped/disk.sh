#!/bin/bash
# Makes a VM's disk, $1, of the RHEL-shaped guest's tree: an EFI partition, /boot and LVM, with XFS. Where the disk's name has
# "luks" in it, LVM lies in LUKS, whose passphrase is the operator's sudo password.
source "$(dirname "$0")/../shared/disk-steps.sh"
volumes=$(grep -v '^#' "$(dirname "$0")/volumes.txt")
[[ ${out##*/} == *luks* ]] && passphrase=$(<"$(dirname "$out")/sudo-password") || passphrase=

# Each folder is emptied once it has a file system, so work on a copy. The guest's own tools do the work.
cp -a "$root" "$work/root"
mkdir "$work/mounted"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"
mount -t proc proc "$root/proc"
mount --bind "$work" "$root/mnt"
mount -t tmpfs tmpfs "$root/run"
tool() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin LC_ALL=C LVM_SUPPRESS_FD_WARNINGS=1 "$@"; }
cd "$work"

# Moves the folder $1 into a new XFS, which it puts in the file $2 at $3 MiB, with a size of $4 MiB.
move_to_xfs() {
  truncate -s "$4M" part
  tool mkfs.xfs -q "${@:5}" /mnt/part
  mount -o loop part mounted
  cp -a "root$1/." mounted
  umount mounted
  find "root$1" -mindepth 1 -delete
  dd if=part of="$2" bs=1M seek="$3" conv=notrunc,sparse status=none
  rm part
}

size=$(awk '{ sum += $3 } END { print sum + 8 }' <<<"$volumes")
truncate -s "${size}M" volumes
truncate -s $((size + 460))M disk.raw
printf '%s\n' 'label: gpt' 'start=1MiB, size=64MiB, type=uefi' size=384MiB type=lvm | sfdisk --quiet disk.raw

if [[ $passphrase ]]; then
  read -r uuid </proc/sys/kernel/random/uuid
  sed -i "s/rd\.lvm\.lv=/rd.luks.uuid=luks-$uuid &/" root/etc/default/grub root/boot/loader/entries/*
  echo "luks-$uuid UUID=$uuid none discard" >>root/etc/crypttab
fi

tool mformat -C -i /mnt/efi -T 131072 -v EFI ::
tool mcopy -s -i /mnt/efi /boot/efi/EFI ::
dd if=efi of=disk.raw bs=1M seek=1 conv=notrunc,sparse status=none
rm -r root/boot/efi/EFI
move_to_xfs /boot disk.raw 65 384 -L boot

# Nothing is activated, so this machine needs no device mapper. The volumes lie one after another, from 1 MiB on.
loop=$(losetup --find --show volumes)
lvm() { tool lvm "$@" --quiet --quiet --devices "$loop" --config 'global/activation=0 backup/archive=0 backup/backup=0' </dev/null 2>&1 | { grep -v WARNING || true; }; }
lvm vgcreate lab "$loop"
while read -r _ name mebibytes; do lvm lvcreate lab --name "$name" --size "${mebibytes}m" --activate n --zero n; done <<<"$volumes"
losetup --detach "$loop"
start=1
while read -r point _ mebibytes; do
  move_to_xfs "$point" volumes $start "$mebibytes"
  start=$((start + mebibytes))
done <<<"$volumes"

if [[ $passphrase ]]; then
  qemu-img convert --object "secret,id=key,file=/dev/fd/3" -O luks -o key-secret=key,iter-time=10 volumes locked 3< <(printf %s "$passphrase")
  tool cryptsetup luksUUID --batch-mode --uuid "$uuid" /mnt/locked
  mv locked volumes
fi
dd if=volumes of=disk.raw bs=1M seek=449 conv=notrunc,sparse status=none
finish
