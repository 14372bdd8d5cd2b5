#!/bin/bash
# The profiles that the kernel holds. They stay loaded when AppArmor is stopped or removed.
list_apparmor() { sed 's/ ([a-z]*)$//' /sys/kernel/security/apparmor/profiles 2>/dev/null | grep -vF // | sort; }

restore_apparmor() {
  local profile
  while IFS= read -r profile; do
    printf %s "$profile" >/sys/kernel/security/apparmor/.remove || return
  done < <(list_apparmor | grep -vxFf <(echo "$1"))
}
