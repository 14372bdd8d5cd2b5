#!/bin/bash
# Builds the RHEL-shaped guest's tree, with its keys and sudo password, into the folder $1.
source "$(dirname "$0")/../shared/steps.sh"

# The general kernel, since the cloud one has no USB for usbguard to watch.
packages=linux-image-amd64,systemd-sysv,dbus,libpam-systemd,grub-pc-bin,qemu-guest-agent,createrepo-c,gnupg,iproute2
packages+=,libpam-pwquality,cracklib-runtime,wamerican,libpam-sss,libnss-sss,libnss-myhostname,nftables,kmod,procps,acl,attr
packages+=,selinux-utils,ca-certificates,e2fsprogs,libcap2-bin,less,perl,zstd
packages+=$(awk '!/^#/ && $3 != "-" { printf ",%s", $3 }' "$recipe/packages.txt")

# Fewer files make each scan of the disk shorter.
left_out=(/usr/share/{doc,man,info,locale}/'*' '/lib/modules/*/kernel/'{sound,drivers/{gpu,media,net/{wireless,ethernet},iio,infiniband,scsi,staging,comedi}}/'*')
# shellcheck disable=SC2016 # mmdebstrap's own shell expands this
small_initramfs='mkdir -p "$1/etc/initramfs-tools/conf.d" && echo MODULES=list >"$1/etc/initramfs-tools/conf.d/lab" &&
  printf "%s\n" virtio_pci virtio_blk ext4 crc32c_generic >"$1/etc/initramfs-tools/modules"'
unshare --mount mmdebstrap --variant=minbase --architectures=amd64 --include="$packages" "${left_out[@]/#/--dpkgopt=path-exclude=}" \
  --dpkgopt=force-unsafe-io --essential-hook="$small_initramfs" bookworm "$root"

# Copies paths out of the packages $2 of the suite $1 into the folder $3. What they depend on is left behind.
borrow() {
  mmdebstrap --quiet --variant=extract --include="$2" "$1" "$work/borrowed"
  mkdir -p "$3"
  (cd "$work/borrowed" && tar -c "${@:4}") | tar -xC "$3"
  rm -rf --one-file-system "$work/borrowed"
}
borrow trixie authselect,distribution-gpg-keys "$root" usr/{bin,share}/authselect \
  usr/lib/x86_64-linux-gnu/libauthselect.so.3{,.1.3} usr/share/distribution-gpg-keys/redhat
borrow bookworm selinux-policy-default "$root/policy" {etc,usr/share}/selinux/default

# The guest loses dpkg's records, and `lab install` must know what it has. The offered packages leave its disk.
offered=$(awk '$1 == "offered" { print $3 }' "$recipe/packages.txt" | paste -sd , | tr , '|')
awk -v RS= -v ORS='\n\n' "\$2 !~ /^($offered)\$/" "$root/var/lib/dpkg/status" >"$work/dpkg-status"

mapfile -t layout < <(grep -v '^#' "$recipe/layout.txt")
configure "${layout[@]%:*}"
finish
