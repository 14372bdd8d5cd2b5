#!/bin/bash
# A stand-in for RHEL 9's grub2-mkconfig. As there, the boot entries change only with --update-bls-cmdline.
set -eu
output=/dev/stdout
while (($#)); do
  case $1 in
  --help) echo 'Usage: grub2-mkconfig [-o FILE] [--update-bls-cmdline]' && exit ;;
  -o) output=$2 && shift ;;
  --update-bls-cmdline)
    # shellcheck source=/dev/null
    . /etc/default/grub
    sed -i "s|^options .*|options root=/dev/mapper/lab-root ro ${GRUB_CMDLINE_LINUX-}${GRUB_CMDLINE_LINUX_DEFAULT:+ $GRUB_CMDLINE_LINUX_DEFAULT}|" /boot/loader/entries/*.conf
    ;;
  *) echo "grub2-mkconfig: unknown option $1" >&2 && exit 1 ;;
  esac
  shift
done
menu=$(for part in /etc/grub.d/[0-9]*; do [[ ! -x $part ]] || "$part" || exit; done)
grub2-script-check <<<"$menu"
(umask 077 && echo "$menu" >"$output")
