#!/bin/bash
# Removes files that nothing here uses. The content walks the whole disk several times, which is slow under emulation.
set -euo pipefail
version=$(basename /lib/modules/*)
find "/lib/modules/$version/kernel/"{arch/x86/kvm,drivers,net,fs} -type f -regextype posix-extended \
  ! -regex '.*/(virtio.*|net_failover|veth|tun|loop|evdev|button|hid|hid-generic|usbhid|rng-core|firewire-core|usb-storage|dm-mod|dm-crypt|sctp|tipc|can|atm|bluetooth)\.ko.*' \
  ! -regex '.*/(usb/(core|host|common)|net/(netfilter|ipv[46]|core|bridge|802|llc|xfrm|key|sunrpc|dns_resolver|rfkill))/.*' \
  ! -regex '.*/fs/(xfs|fat|nfs.*|lockd|netfs|autofs|efivarfs|configfs|cramfs|nls)/.*' ! -name 'binfmt_misc.*' -delete
find "/lib/modules/$version" -type d -empty -delete
# Unpacking a module takes seconds under emulation.
find "/lib/modules/$version" -name '*.ko.xz' -exec xz -d {} +
depmod "$version"
# semanage imports it. From an archive, it is one file.
cd /usr/lib/python3/dist-packages
find networkx -name tests -prune -exec rm -r {} +
python3 -m compileall -bq networkx
find networkx \( -name '*.py' -o -name __pycache__ \) -prune -exec rm -r {} +
python3 -m zipfile -c networkx.zip networkx
echo networkx.zip >networkx.pth
rm -rf networkx /usr/lib/python3.*/{lib2to3,test} /usr/share/{bug,selinux/default} \
  /usr/{lib/*/perl-base,share/perl/*}/unicore/lib /usr/share/{zoneinfo/{posix,right,A*,Europe,Pacific},bash-completion,lintian}
find /usr/lib/*/gconv -name '*.so' ! -name 'IBM850.so' ! -name 'UTF-*' -delete
python3 -c 'import setools'
# OpenSCAP lists the unit files anew for each unit that it checks, which takes systemd the square of their number.
cd /usr/lib/systemd/system
rm -rf initrd* dracut-* runlevel* xfs_scrub* e2scrub* quotaon* capsule* system-{update*,systemd*,xfs*} ./*{verity,integrity}setup* \
  sssd-{autofs,ssh,sudo}.* ./*{hibernate,suspend,sleep,kexec,soft-reboot,binfmt}* cryptdisks* selinux-autorelabel* rc-local* \
  {bluetooth,boot-complete,factory-reset,first-boot-complete,printer,sound,sigpwr,storage-target-mode,tpm2,usb-gadget,exit}.target \
  {chronyd-restricted,console-getty,container-getty@,grub-common,hwclock,ldconfig,portmap,procps,sudo,udev,x11-common}.service \
  fstrim.* lvm2-lvmpolld.* nfs-{blkmap,common,kernel-server}.service sys-{fs-fuse,kernel-{config,debug,tracing}}*.mount dev-hugepages.mount \
  systemd-{pcr,tpm2,network,sysext,confext,quotacheck,growfs,creds,rfkill,backlight,battery,boot-check,bsod,firstboot,hwdb,initctl}* \
  systemd-{pstore,storagetm,volatile,exit,update-done,journal-catalog,journald@,journald-{sync,varlink},machine-id-commit,udev-{load,settle}}* \
  ./*{localed,locale1}*
find . /etc/systemd/system -xtype l -delete
