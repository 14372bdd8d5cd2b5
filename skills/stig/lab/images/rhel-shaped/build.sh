#!/bin/bash
# Builds the RHEL-shaped guest's tree, with its keys and sudo password, into the folder $1.
source "$(dirname "$0")/../shared/steps.sh"

# The general kernel, since the cloud one has no USB for usbguard to watch.
packages=linux-image-amd64,dracut,systemd-sysv,dbus,libpam-systemd,grub-efi-amd64-bin,qemu-guest-agent,createrepo-c,gnupg,iproute2
packages+=,cracklib-runtime,wamerican,libnss-myhostname,nftables,kmod,procps,acl,attr,ca-certificates,libcap2-bin,less,perl,zstd
packages+=,selinux-policy-default,selinux-utils,lvm2,xfsprogs,e2fsprogs,dosfstools,mtools,cryptsetup,systemd-cryptsetup,login
packages+=,sssd-ldap,slapd,nfs-kernel-server,openssl,xz-utils
packages+=$(awk '!/^#/ && $3 != "-" { printf ",%s", $3 }' "$recipe/packages.txt")

# Fewer files make each scan of the disk shorter.
left_out=(/usr/share/{doc,man,info,locale}/'*' '/usr/lib/modules/*/kernel/'{sound,drivers/{gpu,media,net/{wireless,ethernet},iio,infiniband,scsi,staging,comedi}}/'*')
# The recipe builds the initramfs, once it has removed the modules that nothing uses.
left_out+=('/etc/kernel/postinst.d/*')
# shellcheck disable=SC2016 # mmdebstrap's own shell expands this
no_initramfs='install -D "$1/usr/bin/true" "$1/etc/kernel/postinst.d/dracut"'
unshare --mount mmdebstrap --variant=minbase --architectures=amd64 --include="$packages" "${left_out[@]/#/--dpkgopt=path-exclude=}" \
  --dpkgopt=force-unsafe-io --essential-hook="$no_initramfs" trixie "$root"

# Copies paths out of the packages $2 of the suite $1 into the folder $3. What they depend on is left behind.
borrow() {
  mmdebstrap --quiet --variant=extract --include="$2" "$1" "$work/borrowed"
  mkdir -p "$3"
  (cd "$work/borrowed" && tar -c "${@:4}") | tar -xC "$3" --keep-directory-symlink
  rm -rf --one-file-system "$work/borrowed"
}
borrow trixie distribution-gpg-keys "$root" usr/share/distribution-gpg-keys/redhat
# RHEL 9 has these, and Debian 13 no longer does.
borrow bookworm libpam-modules,util-linux "$root" lib/x86_64-linux-gnu/security/pam_lastlog.so usr/bin/last

# The guest loses dpkg's records, and `lab install` must know what it has. The offered packages leave its disk.
offered=$(awk '$1 == "offered" { print $3 }' "$recipe/packages.txt" | paste -sd , | tr , '|')
awk -v RS= -v ORS='\n\n' "\$2 !~ /^($offered)\$/" "$root/var/lib/dpkg/status" >"$work/dpkg-status"

# shellcheck disable=SC2119 # this recipe takes no arguments
configure
finish
