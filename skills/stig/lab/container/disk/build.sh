#!/bin/bash
# Makes a container's disk, $1, of a guest's tree. It is a file system of its own, so a fix can fill only that.
source "$(dirname "$0")/../../images/shared/disk-steps.sh"

truncate -s 4G "$work/disk"
mke2fs -q -t ext4 -E lazy_itable_init=0 -d "$root" "$work/disk"
mkdir "$work/root"
mount -o loop "$work/disk" "$work/root"
here=$(cd "$(dirname "$0")" && pwd)
cd "$work/root"

# It has no disks to mount. A folder that is bound to itself takes mount options as a partition does.
awk '$2 != "/" && $3 !~ /^nfs/ { print $2, $2, "none bind,private 0 0" }' "$root/etc/fstab" >etc/fstab
[[ ! -s etc/fstab ]] || install "$here/mount.sh" usr/local/bin/mount
# Its network card is called host0, and has the address that a VM's has.
[[ ! -f etc/systemd/network/lab.network ]] || sed -i 's/^Name=.*/Name=host0/' etc/systemd/network/lab.network
ln -s /dev/null etc/systemd/network/80-container-host0.network
# These cannot work here, and would be restarted again and again during each boot.
for unit in usr/lib/systemd/system/{auditd.service,nfs{-server,-mountd,dcld}.service,{proc-fs-nfsd,var-lib-nfs-rpc_pipefs}.mount}; do
  [[ ! -f $unit ]] || printf '[Unit]\nConditionVirtualization=!container\n' | install -D -m 644 /dev/stdin "$unit.d/container.conf"
done

cd /
umount "$work/root"
chmod 600 "$work/disk"
mv "$work/disk" "$out"
