#!/bin/bash
# What an exported script is made of. Each step looks first, and changes the host only where it differs.
set -euo pipefail
umask 022
export LC_ALL=C
PATH+=:/usr/sbin:/sbin
declare -A helpers=() due=() wanted=()
system='' stamps='' reboot_due='' all_tags=() title='' follow_ups=() reboot='' any_system='' changes=0

die() {
  printf '%s\n' "$*" >&2
  exit 1
}

helper() { bash -c "${helpers[$1]}" "$@"; }

digest() { sha256sum | cut -d ' ' -f 1; }

start() {
  local word
  for word; do
    case $word in
      --reboot) reboot=yes ;;
      --any-system) any_system=yes ;;
      *)
        [[ " ${all_tags[*]} " == *" $word "* ]] || die "No change has the tag $word. Use: $0 [--reboot] [--any-system] [TAG]..."
        wanted[$word]=yes
        ;;
    esac
  done
  ((EUID == 0)) || die 'Run this as root.'
  [[ $any_system || $(helper identify) == "$system" ]] ||
    die "These changes were proven on $system. Add --any-system to apply them here all the same."
}

selected() {
  local tag
  ((${#wanted[@]} > 0)) || return 0
  for tag; do [[ ! ${wanted[$tag]-} ]] || return 0; done
  return 1
}

# NAME, what it means, and a pattern for its value.
require() {
  if [[ ! ${!1-} ]] || { [[ $3 ]] && { [[ ${!1} == *$'\n'* ]] || ! grep -qP -- "$3" <<<"${!1}"; }; }; then
    die "Set $1 to $2."
  fi
}

# A title, then the numbers of its follow-ups.
begin() {
  title=$1
  follow_ups=("${@:2}")
}

say() { printf '%s: %s\n' "$title" "$1"; }

changed() {
  local number
  echo "changed: $title: $1"
  changes=$((changes + 1))
  : >"$reboot_due"
  for number in "${follow_ups[@]}"; do due[$number]=yes; done
}

settle() {
  local number
  for number in $(printf '%s\n' "${!due[@]}" | sort -n); do
    unset "due[$number]"
    "follow_up_$number"
  done
}

# What was changed before a failure is brought into effect all the same.
on_failure() {
  echo "FAILED: $title. What comes after it was not applied." >&2
  settle
}

finish() {
  title='Bringing the changes into effect'
  settle
  title='Validating the configuration, so do not reboot yet'
  [[ ! -e $reboot_due ]] || validate
  trap - EXIT
  echo "changed=$changes"
  if [[ -e $reboot_due && $reboot ]]; then
    comes_back || { echo 'So it was not rebooted. Reboot it yourself, with its console at hand.' >&2 && exit 1; }
    systemctl reboot
  elif [[ -e $reboot_due ]]; then
    echo 'Some settings take effect only at a reboot. Reboot this host, or apply again with --reboot.'
  fi
}

source ./lines.sh

read_lines() {
  lines=()
  [[ ! -e $1 ]] || mapfile -t lines <"$1"
}

# PATH, MODE and what was done.
write_lines() {
  { ((${#lines[@]} == 0)) || printf '%s\n' "${lines[@]}"; } | helper write "$(realpath -m -- "$1")" "$2"
  changed "$3"
}

# PATH, the MODE of a new file, then the arguments of put_line.
set_line() {
  local mode=$2 lines
  read_lines "$1"
  [[ ! -e $1 ]] || mode=
  if put_line "${@:3}"; then write_lines "$1" "$mode" "set a line in $1"; fi
}

remove_line() {
  local lines
  read_lines "$1"
  if drop_lines "$2"; then write_lines "$1" '' "removed a line from $1"; fi
}

digest_of() { [[ ! -e $1 ]] || digest <"$1"; }

# PATH, CONTENT, MODE and perhaps the only digest that may be replaced.
write_file() {
  local present
  present=$(digest_of "$1")
  [[ $present == "${4-$present}" ]] || return 0
  [[ $present != "$(printf %s "$2" | digest)" ]] || { permissions "$3" '' '' "$1"; return; }
  printf %s "$2" | helper write "$(realpath -m -- "$1")" "$3"
  changed "wrote $1"
}

expect_file() {
  local known present
  present=$(digest_of "$1")
  for known in "${@:2}"; do [[ $present != "$known" ]] || return 0; done
  die "$1 is not the file that this change was proven on."
}

# What MODE makes of the mode of PATH. It is tried on a stand-in, since even an idle chmod shows in an integrity check.
mode_after() {
  local stand_in
  stand_in=$(mktemp)
  chmod --reference="$2" "$stand_in" && chmod -- "$1" "$stand_in" && stat -c %a "$stand_in"
  rm -f "$stand_in"
}

permissions() {
  local mode=$1 owner=$2 group=$3 path now wrong=()
  for path in "${@:4}"; do
    [[ -e $path ]] || continue
    read -ra now < <(stat -Lc '%a %U %u %G %g' -- "$path")
    if [[ $owner && $owner != "${now[1]}" && $owner != "${now[2]}" ]] ||
      [[ $group && $group != "${now[3]}" && $group != "${now[4]}" ]] ||
      [[ $mode && $(mode_after "$mode" "$path") != "${now[0]}" ]]; then
      wrong+=("$path")
    fi
  done
  ((${#wrong[@]} > 0)) || return 0
  # Five digits, since chmod keeps a directory's set-id bits otherwise.
  [[ $mode != [0-7]* ]] || mode=00$mode
  printf '%s\0' "${wrong[@]}" | helper permissions "$mode" "$owner" "$group"
  changed "set the mode or owner of ${wrong[*]}"
}

package() {
  local state=removed
  if helper installed "$1"; then state=installed; fi
  [[ $state != "$2" ]] || return 0
  helper package "$1" "$2"
  changed "$2 $1"
}

service() {
  local enabled active
  enabled=$(systemctl is-enabled -- "$1" 2>/dev/null) || true
  active=$(systemctl is-active -- "$1") || true
  case $2:$enabled:$active in
    enabled:enabled:active | enabled:static:active | enabled:alias:active | enabled:indirect:active) return ;;
    enabled:* | *:active | disabled:enabled:*) ;;
    disabled:* | masked:masked:*) return ;;
  esac
  helper service "$1" "$2"
  changed "$2 $1"
}

# The script, then the arguments of once.sh.
shell() {
  local result
  result=$(printf %s "$1" | helper once "${@:2}")
  case $result in
    applied) changed 'ran its script' ;;
    ?*) echo "$result: $title" ;;
  esac
}

stamp() { install -d -m 700 "$stamps" && : >"$1"; }
