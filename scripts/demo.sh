#!/bin/bash
# Sets this machine up, builds the lived-in lab, and hardens a dozen of its rules while its application runs.
# The fixes are found on a clone: some by the model, the rest by the content.
set -euo pipefail
cd "$(dirname "$0")/.."
((EUID == 0)) || { echo "The lab needs root: sudo $0" >&2 && exit 1; }

by_model=(
  kernel_module_usb-storage_disabled
  aide_periodic_cron_checking
)
by_content=(
  accounts_tmout
  sshd_do_not_permit_user_env
  sshd_set_idle_timeout
  sshd_set_keepalive
  sshd_x11_use_localhost
  accounts_umask_etc_login_defs
  accounts_max_concurrent_login_sessions
  accounts_minimum_age_login_defs
  sshd_disable_x11_forwarding
  sudo_require_authentication
)
tailoring=scap/demo-tailoring.xml

stigwright() {
  printf '\n[%d s] stigwright %s\n' "$SECONDS" "$*"
  # 2 means that findings stay open, which the demo goes on to show.
  node dist/appliance/cli/main.js "$@" || (($? == 2))
}

scripts/setup.sh
stigwright lab up --kind lived-in
stigwright model pull smollm2-1.7b-instruct
# A scan of the whole profile takes minutes under emulation.
node scripts/tailoring.js scap/ssg-ubuntu2204-ds.xml "${by_model[@]}" "${by_content[@]}" >"$tailoring"

content=(--tailoring "$tailoring" --profile demo)
stigwright rehearse "${content[@]}" --no-upstream "${by_model[@]/#/--rule=}"
stigwright rehearse "${content[@]}" "${by_content[@]/#/--rule=}"
stigwright changes
stigwright changes approve --all --reason 'The demo'
stigwright apply "${content[@]}" --reboot
stigwright status
stigwright explain accounts_tmout
stigwright lab ssh lived-in-check
printf '\nDone in %d minutes. The guest is still up: "npx stigwright lab down" stops it.\n' $((SECONDS / 60))
