#!/bin/bash
# Has GRUB try its menu for one boot. Any boot after that starts the kernel that runs now, with its present arguments.
source ../../host/platform/replace.sh

# GRUB keeps its variables beside the menu $1, wherever the tool would look by itself.
grub_env() { "$(command -v grub2-editenv || echo grub-editenv)" "${1%/*}/grubenv" "${@:2}"; }

# With these, a boot that cannot find its root reboots, where the kernel or dracut's shell would wait for ever.
GIVE_UP=' panic=30 rd.shell=0 rd.emergency=reboot'

# Edits the kernel's arguments with the sed script $1, where the menu takes them from entries, as on RHEL.
edit_entries() {
  local entry text
  for entry in /boot/loader/entries/*.conf; do
    [[ -f $entry ]] || continue
    text=$(sed "/^options /$1" "$entry") && replace "$entry" like "$entry" <<<"$text" || return
  done
}

# $1 is a folder for what end_trial needs. It fails, and changes nothing, where the system was not booted by GRUB.
begin_trial() {
  local menu kernel initrd word words arguments='' link=/etc/grub2.cfg
  [[ ! -d /sys/firmware/efi ]] || link=/etc/grub2-efi.cfg
  menu=$(readlink -e $link /boot/grub2/grub.cfg /boot/grub/grub.cfg | head -n 1)
  read -ra words </proc/cmdline
  for word in "${words[@]}"; do
    if [[ $word == BOOT_IMAGE=* ]]; then kernel=/${word#*/}; else arguments+=" '${word//\'/}'"; fi
  done
  initrd=$(basename "$(readlink -e "/boot/initramfs-$(uname -r).img" "/boot/initrd.img-$(uname -r)" | head -n 1)")
  [[ $menu && $kernel && $initrd && -f /boot/${kernel##*/} ]] || return
  grub_env "$menu" set stigwright_trial=due || return
  cp "$menu" "$1/menu" && echo "$menu $(</proc/sys/kernel/panic)" >"$1/trial" && sync "$1"/{menu,trial} || return
  {
    cat <<END
load_env stigwright_trial
if [ "\$stigwright_trial" = spent ]; then
  insmod gzio
  insmod linux
  search --no-floppy --fs-uuid --set=root $(findmnt -no UUID -T /boot/)
  linux '$kernel'$arguments stigwright.fallback
  initrd '${kernel%/*}/$initrd'
  boot
fi
set stigwright_trial=spent
save_env stigwright_trial
END
    sed -E "s/^\s*linux(16|efi)?\s.*/&$GIVE_UP/" "$1/menu"
  } >"$1/tried" && replace "$menu" like "$menu" <"$1/tried" && edit_entries "s/\$/$GIVE_UP/"
}

end_trial() {
  local menu panic
  [[ -f $1/trial ]] && read -r menu panic <"$1/trial" || return 0
  replace "$menu" like "$menu" <"$1/menu" && edit_entries "s/$GIVE_UP//" && grub_env "$menu" unset stigwright_trial || return
  echo "$panic" >/proc/sys/kernel/panic
  rm "$1/trial"
}
