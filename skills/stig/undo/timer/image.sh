#!/bin/bash
# An image of the configuration and of the running system, in the present folder. It serves for a change that is not on
# record yet: what differs from the image, and lies in the change's footprint, becomes operations for the engine.
# shellcheck disable=SC2154 # list-kernel.sh has `states`
source ../followers.sh
home=/.stigwright
apart=$'\x1f'

places() {
  local patterns IFS=
  mapfile -d '' patterns <"$home/places"
  shopt -s nullglob
  # shellcheck disable=SC2068 # expanding the patterns is the point
  find /etc ${patterns[@]} -xdev -name '*.mod' -path '/boot/*' -o "$@"
} 2>/dev/null

# A record for each resource: its state, and then its name.
list_server() {
  local name
  {
    places -printf "%y %m %U:%G %C@${apart}file:%p\0"
    find / /home /var /usr /usr/{bin,sbin,libexec} -maxdepth 1 ! -type l ! -path /etc -printf "- %m %U:%G${apart}file:%p\0"
    find /run/systemd/units -name 'invocation:*' -printf "%l$apart%f\0" | sed -z 's/invocation:/unit:/; /\.\(scope\|mount\)$\|unit:user[@-]/d'
    {
      list_sysctl | sed 's/^/sysctl:/'
      present_packages | sed 's/^/package:/'
      sed -E 's/^\S+ (\S+) \S+ (\S+).*/mount:\1=\2/' /proc/mounts
      for name in "${states[@]}"; do echo "kernel:$name=$(printf '%s\n' "$("list_$name")" | base64 -w0)"; done
    } | sed -E "s/^([^=]*)=(.*)/\2$apart\1/" | tr '\n' '\0'
  } 2>/dev/null | sort -zu
}

archive() { tar --acls --xattrs --selinux --numeric-owner --no-recursion --null -C / "$@"; }

take_image() {
  list_server >listing && : >footprint || return
  # 1 says that a file changed while it was read.
  places -print0 | sed -z 's#^/##' | archive --hard-dereference --ignore-failed-read -cf "$PWD/files.tar" -T - 2>/dev/null
  (($? < 2))
}

# Of the events on standard input, such as "made file:/etc/x", those in the footprint.
own_events() {
  local did events
  mapfile -d '' events
  for did in made removed changed rights; do
    printf '%s\0' "${events[@]}" | sed -zn "s/^$did //p" >"$did"
    {
      grep -zxFf <(sed -n "s/^$did =//p" footprint) "$did"
      sed -n "s/^$did ~//p" footprint | while read -r; do grep -zP -- "$REPLY" "$did"; done
    } | sed -z "s/^/$did /"
  done | sort -zu
}

events() {
  local resource old now
  for resource in "${!was[@]}" "${!is[@]}"; do
    old=old${resource#file:} now=${resource#file:}
    if [[ ! -v was[$resource] ]]; then
      [[ ${is[$resource]} == -* ]] || printf 'made %s\0' "$resource"
    elif [[ ! -v is[$resource] ]]; then
      [[ ${was[$resource]} == -* ]] || printf 'removed %s\0' "$resource"
    elif [[ $resource != file:* ]]; then
      printf 'changed %s\0' "$resource"
    else
      printf 'rights %s\0' "$resource"
      case ${was[$resource]::1}${is[$resource]::1} in
        dd | --) ;;
        ff) cmp -s -- "$old" "$now" || printf 'changed %s\0' "$resource" ;;
        *) [[ -L $now && $(readlink "$old") == "$(readlink "$now")" ]] || printf 'changed %s\0' "$resource" ;;
      esac
    fi
  done
}

operation() { printf '%s\0' "$1" "$resource" "${mode-}" "${owner-}" "${2-}" "${3-}" ''; }

operation_for() {
  local did=$1 resource=$2 type mode owner
  case $did\ $resource in
    # Its earlier content is not known, so the engine keeps a copy.
    'made file:'*) operation remove '' '=' ;;
    *' file:'*)
      read -r type mode owner _ <<<"${was[$resource]}"
      mode=000$mode && mode=${mode: -4}
      if [[ $type == d ]]; then
        operation directory
      elif [[ $type != - ]] && { [[ $did != rights ]] || cmp -s -- "old${resource#file:}" "${resource#file:}"; }; then
        operation copy "$PWD/old${resource#file:}"
      else
        operation own
      fi
      ;;
    'made package:'*) operation uninstall ;;
    *' package:'*) if [[ ${is[$resource]-(} == *'('* ]]; then operation install; else operation lost; fi ;;
    'made unit:'*) operation stop ;;
    'removed unit:'*) operation start ;;
    'changed unit:'*) operation restart ;;
    'changed sysctl:'*) operation sysctl "${was[$resource]}" ;;
    'changed mount:'*) operation remount "${was[$resource]}" ;;
    *' mount:'*) operation lost ;;
    *' kernel:'*) if [[ $(decode "${was[$resource]}") ]]; then operation state "${was[$resource]}"; else operation clear; fi ;;
  esac
}

# Prints the operations, and unpacks the files that they need into `old`.
plan_from_image() {
  local -A was is
  local state resource event known
  list_server >now && mkdir -p old || return
  while IFS=$apart read -rd '' state resource; do was[$resource]=$state; done < <(comm -z -23 listing now)
  while IFS=$apart read -rd '' state resource; do is[$resource]=$state; done < <(comm -z -13 listing now)
  comm -z -23 listing now | sed -zn "s#^[fl] .*${apart}file:/##p" >wanted || return
  [[ ! -s wanted ]] || archive -C "$PWD/old" -xpf "$PWD/files.tar" -T - <wanted || return
  events | sort -zu >differences || return
  mapfile -t known < <(grep '^names ' footprint; own_events <differences | grep -z '^[a-z]* package:' | tr '\0' '\n')
  followers "${known[@]}" >>footprint
  own_events <differences >own || return
  # What lies in a folder is removed before the folder, and made after it.
  { grep -z '^made ' own | sort -zr; grep -zv '^made ' own | sort -zk 2; } |
    while IFS= read -rd '' event; do operation_for "${event%% *}" "${event#* }"; done
}
