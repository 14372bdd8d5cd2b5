#!/bin/bash
# boot_obstacles [clone]: prints, in a sentence each, what would keep this server from coming back from a reboot by itself.
# A clone has neither the server's TPM nor its network.

# Whether a TPM or a key server gives the key of the device $1 now. One that is bound to more than Secure Boot's state may
# withhold it after any change to the boot.
token_opens() {
  local slot binding
  while IFS=: read -r slot binding; do
    [[ $binding != *pcr_ids* || $binding == *'"pcr_ids":"7"'* ]] && timeout 60 clevis luks pass -d "$1" -s "$slot" >/dev/null && return
  done < <(clevis luks list -d "$1")
  [[ $(cryptsetup luksDump "$1") =~ tpm2-hash-pcrs:\ *7?$'\n' ]] && timeout 60 cryptsetup open --test-passphrase --token-only "$1"
}

locked_volumes() {
  local name type parent key options
  while read -r name type parent; do
    [[ $type == crypt ]] || continue
    read -r key options < <(awk -v name="$name" '$1 == name { print $3, $4 }' /etc/crypttab)
    [[ $key == /* && -r $key && $options != *noauto* && $options != *keyscript* || -r /etc/cryptsetup-keys.d/$name.key ]] && continue
    if ! token_opens "/dev/$parent" </dev/null; then
      echo "The encrypted volume /dev/$parent needs a passphrase."
    elif [[ $1 == clone ]]; then
      echo "The encrypted volume /dev/$parent gets its key from a TPM or the network, and a clone has neither."
    fi
  done < <(lsblk -rno NAME,TYPE,PKNAME | sort -u)
}

missing_devices() {
  local device point options
  while read -r device point _ options _; do
    [[ $device =~ ^(/dev/|(PART)?(UUID|LABEL)=) && ! ,$options, =~ ,(nofail|noauto|x-systemd.automount), && $point == /* ]] || continue
    [[ -e $device ]] || findfs "${device//\"/}" >/dev/null || echo "/etc/fstab wants $device at $point, and there is no such device."
  done </etc/fstab
}

waiting_menu() {
  local menu
  menu=$(readlink -e /etc/grub2{-efi,}.cfg /boot/grub{2,}/grub.cfg | head -n 1)
  [[ $menu ]] || return 0
  # RHEL's menu takes its password from user.cfg, if there is one.
  if grep -E '^\s*password' "$menu" | grep -qv GRUB2_PASSWORD || grep -qs ^GRUB2_PASSWORD=. "${menu%/*}/user.cfg"; then
    grep -qs -e --unrestricted "$menu" /boot/loader/entries/*.conf || echo "GRUB asks for its password before it boots, since no entry of $menu is --unrestricted."
  fi
  ! grep -qE '^GRUB_TIMEOUT="?-1' /etc/default/grub || echo 'GRUB waits for a key, since GRUB_TIMEOUT is -1.'
}

boot_obstacles() {
  if ! systemd-detect-virt -qc; then
    locked_volumes "${1-}"
    missing_devices
    waiting_menu
  fi
  [[ $(systemctl get-default) != @(rescue|emergency).target ]] || echo "It boots into $(systemctl get-default)."
  # Another program may serve SSH, of which nothing is known.
  local states
  states=$(systemctl list-unit-files --no-legend ssh{,d}.{service,socket})
  [[ ! $states || $states =~ \.(service|socket)\ +enabled\  ]] || echo 'sshd is not enabled, so it would not start.'
} 2>/dev/null
