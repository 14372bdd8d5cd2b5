#!/bin/bash
# SELinux's mode, and on the lines after it what the site has added to the policy: each line of the store's local files, and
# each module. The policy itself is built from these, and is too large to keep.

list_selinux() {
  [[ -e /sys/fs/selinux/enforce || -d /var/lib/selinux ]] || return 0
  { cat /sys/fs/selinux/enforce || printf off; } && echo
  grep -H '^[^#]' /var/lib/selinux/*/active/*.local
  cksum /var/lib/selinux/*/active/modules/400/*/cil
} 2>/dev/null

restore_selinux() {
  local mode=${1%%$'\n'*} now file added=()
  now=$(list_selinux)
  [[ $mode == "${now%%$'\n'*}" ]] || setenforce "$mode" || return
  [[ $(list_selinux) != "$1" ]] || return 0
  for file in /var/lib/selinux/*/active/*.local; do
    [[ ! -f $file ]] || sed -n "s#^$file:##p" <<<"$1" >"$file"
  done
  for file in /var/lib/selinux/*/active/modules/400/*; do
    [[ ! -d $file || $1 == *" $file/cil"* ]] || added+=("--remove=${file##*/}")
  done
  if ((${#added[@]} > 0)); then semodule "${added[@]}"; else semodule --build; fi
  [[ $(list_selinux | sort) == "$(sort <<<"$1")" ]]
}
