#!/bin/bash
# Boots by UEFI, /boot/grub2 and the entries in /boot/loader, as RHEL 9 does.
set -euo pipefail
version=$(basename /lib/modules/*)
rm -rf /boot/grub /etc/grub.d/* /vmlinuz* /initrd.img*
mkdir -p /boot/grub2/x86_64-efi /boot/loader/entries /boot/efi/EFI/{BOOT,redhat}
cp /usr/lib/grub/x86_64-efi/{linux,boot,mmap,relocator,video}.mod /boot/grub2/x86_64-efi
ln -s ../boot/grub2/grub.cfg /etc/grub2-efi.cfg
for tool in editenv script-check mkpasswd-pbkdf2; do ln -s "grub-$tool" "/usr/bin/grub2-$tool"; done
for tool in grubby grub2-mkconfig; do install "/recipe/stand-ins/$tool.sh" "/usr/sbin/$tool"; done
rm /usr/sbin/grub-mkconfig

# The volumes belong to this host name, so the machine that builds them never activates them.
printf '%s\n' 'global { system_id_source = "lvmlocal" }' 'local { system_id = "lab" }' 'activation { monitoring = 0 }' >/etc/lvm/lvmlocal.conf
dracut --quiet --no-hostonly --lvmconf --no-compress --no-early-microcode --modules 'base bash udev-rules rootfs-block fs-lib kernel-modules dm lvm crypt' \
  --drivers 'virtio_pci virtio_blk xfs dm-mod dm-crypt xts ecb crc32c_generic' --filesystems xfs --install /etc/lvm/lvmlocal.conf \
  "/boot/initramfs-$version.img" "$version" 2> >(grep -v firmware_class >&2)

arguments='rd.lvm.lv=lab/root console=ttyS0 loglevel=4 security=selinux'
printf '%s\n' GRUB_TIMEOUT=0 "GRUB_CMDLINE_LINUX=\"$arguments\"" 'GRUB_DISABLE_RECOVERY="true"' GRUB_ENABLE_BLSCFG=true >/etc/default/grub
printf '%s\n' "title Linux $version" "version $version" "linux /vmlinuz-$version" "initrd /initramfs-$version.img" \
  "options root=/dev/mapper/lab-root ro $arguments" >"/boot/loader/entries/lab-$version.conf"

part() { printf '#!/bin/sh\nexec tail -n +3 "%s"\n%s\n' "\$0" "$(cat)" | install /dev/stdin "/etc/grub.d/$1"; }
part 00_header <<'END'
load_env
set timeout=0
END
part 01_users <<'END'
if [ -f $prefix/user.cfg ]; then source $prefix/user.cfg; fi
if [ -n "$GRUB2_PASSWORD" ]; then
  set superusers="root"
  export superusers
  password_pbkdf2 root $GRUB2_PASSWORD
fi
END
# Debian's GRUB lacks blscfg. But until its linux module is loaded, these functions make an entry a script.
part 10_linux <<END
function title { true; }
function version { true; }
function linux { set kernel="\$1"; }
function initrd { set ramdisk="\$1"; }
function options { set arguments="\$*"; }
menuentry Linux --unrestricted {
  source /loader/entries/lab-$version.conf
  insmod linux
  linux \$kernel \$arguments
  initrd \$ramdisk
}
END
part 40_custom </dev/null
grub2-editenv /boot/grub2/grubenv create
grub2-mkconfig -o /boot/grub2/grub.cfg
# shellcheck disable=SC2016 # GRUB expands these
printf '%s\n' 'search --no-floppy --label --set=root boot' 'set prefix=($root)/grub2' 'export prefix' 'configfile $prefix/grub.cfg' \
  >/boot/efi/EFI/redhat/grub.cfg
grub-mkimage --format=x86_64-efi --prefix=/EFI/redhat --output=/boot/efi/EFI/BOOT/BOOTX64.EFI \
  part_gpt fat xfs search normal configfile loadenv test true echo gzio password_pbkdf2 gcry_sha512
rm -r /usr/lib/{grub/x86_64-efi,dracut/modules.d}
