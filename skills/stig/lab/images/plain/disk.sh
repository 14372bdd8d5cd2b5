#!/bin/bash
# Makes a VM's disk, $1, of the plain guest's tree.
source "$(dirname "$0")/../shared/disk-steps.sh"
filesystem=$(sed -n 's/^UUID=\(\S*\) .*/\1/p' "$root/etc/fstab")

truncate -s 6145M "$work/disk.raw"
echo 'start=2048, type=83, bootable' | sfdisk --quiet "$work/disk.raw"
mke2fs -q -t ext4 -U "$filesystem" -d "$root" -E offset=1048576,lazy_itable_init=0 "$work/disk.raw" 6144M

# One boot with the kernel given directly installs GRUB. From then on, changes to the boot are real.
timeout 900 qemu-system-x86_64 -m 1024 -nodefaults -display none -no-reboot -serial "file:$work/first-boot.log" \
  -drive "file=$work/disk.raw,format=raw,if=virtio,cache=unsafe" \
  -kernel "$root"/boot/vmlinuz-* -initrd "$root"/boot/initrd.img-* \
  -append 'root=/dev/vda1 rw console=ttyS0 quiet panic=-1 init=/install-grub'
grep -q 'GRUB is installed' "$work/first-boot.log" || {
  cat "$work/first-boot.log"
  exit 1
}
finish
