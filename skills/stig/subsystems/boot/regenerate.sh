#!/bin/bash
set -eu
source ../../host/platform/platform.sh
# With a superuser, GRUB asks for the password at every boot unless the default entry is marked as open to all.
# Editing an entry, and the submenu with the recovery entries, still need the password.
if grep -qs '^[[:space:]]*set superusers' /etc/grub.d/[2-9]* && ! grep -qs -e --unrestricted /etc/grub.d/10_linux; then
  sed -i 's/^\(CLASS="[^"$]*\)"/\1 --unrestricted"/' /etc/grub.d/10_linux
  echo 'Marked the default boot entry --unrestricted, so that the guest still boots unattended.'
fi
if [[ $platform == debian ]]; then
  update-grub
else
  # Where RHEL 8 boots by UEFI, the menu is on the EFI partition. These links lead to it on every release.
  link=/etc/grub2.cfg
  [[ ! -d /sys/firmware/efi ]] || link=/etc/grub2-efi.cfg
  grub2-mkconfig -o "$(readlink -e $link || echo /boot/grub2/grub.cfg)"
fi
