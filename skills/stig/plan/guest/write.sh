#!/bin/bash
# Replaces PATH with standard input in one rename. It keeps owner, ACL, SELinux label and, unless MODE is given, mode.
set -eu
path=$1 mode=$2
folder=${path%/*}/
[[ -d $folder ]] || mkdir -p -- "$folder"
draft=$(mktemp -- "$folder.stigwright.XXXXXX")
trap '[[ ! -e $draft ]] || rm -f -- "$draft"' EXIT
cat >"$draft"
new=
if [[ -e $path ]]; then
  cp --attributes-only --preserve=all --no-preserve=timestamps -- "$path" "$draft"
else
  new=yes
  case $path in
    /etc/sudoers.d/*) : "${mode:=0440}" ;;
    /etc/audit/* | /etc/ssh/sshd_config.d/* | /etc/sssd/* | /var/spool/cron/* | /boot/*) : "${mode:=0600}" ;;
    *) : "${mode:=0644}" ;;
  esac
fi
[[ -z $mode ]] || chmod -- "$mode" "$draft"
sync -- "$draft"
mv -fT -- "$draft" "$path"
if [[ $new ]] && command -v restorecon >/dev/null; then restorecon -- "$folder" "$path"; fi
