#!/bin/bash
# The one way back. `put_back` carries out a list of operations, for the appliance and for the timer alike. It can be
# killed at any point and given the same list again.
source ../host/platform/platform.sh
source ../host/platform/replace.sh
source ../subsystems/selinux/label.sh
export TMPDIR=/run
reserve=/.stigwright/reserve
replaced=/var/lib/stigwright-undo/replaced

decode() { base64 -d <<<"$1"; }
# Five digits, since chmod keeps a directory's set-id bits otherwise. The owner goes first, since chown clears them.
own() { chown -h "$owner" "$1" && { [[ -L $1 ]] || chmod "0$mode" "$1"; }; }
# RHEL's auditd refuses to be stopped through systemctl.
unit() { systemctl "$1" -- "$name" || service "${name%.service}" "${1/try-/cond}"; }

# The timer holds some room in reserve, and gives it up in pieces, since whatever filled the disk may still be writing.
make_room() { [[ -s $reserve ]] && (($(stat -f -c '%a * %S' /) < 4 << 20)) && truncate -s -4M $reserve; }

# For a file that may hold another's work.
keep_copy() {
  [[ -f $1 ]] || return 0
  install -d -m 700 "${replaced%/*}" "$replaced" && cp -a --parents --backup=numbered -- "$1" "$replaced"
}

# Prints the payload, with whatever somebody has done to the text in $1 since the list was made. Their edit gives way
# where it is to the very lines that must go back, and is then named.
merged() {
  if [[ ! $expected ]] || decode "${expected#=}" | cmp -s - "$1"; then
    decode "$payload"
  elif ! { decode "${expected#=}" >"$work/expected" && decode "$payload" >"$work/wanted" &&
    diff3 -amE "$1" "$work/expected" "$work/wanted" >"$work/merged" && cat "$work/merged"; }; then
    keep_copy "$1"
    echo "somebody's later edit of $name, which is kept in $replaced" >&3
    decode "$payload"
  fi
}

draft_file() { decode "$payload" | like "$name" "$1" && own "$1"; }
draft_link() { ln -s -- "$payload" "$1" && own "$1"; }

# It comes before all else, since a package's scripts edit files too, and that is nobody else's work.
weigh_edits() {
  [[ $expected && -f $name && ! -L $name ]] || return 0
  if [[ $verb == write ]]; then
    fields[at + 4]=$(merged "$name" | base64 -w0)
  else
    decode "${expected#=}" | cmp -s - "$name" || keep_copy "$name"
  fi
}

write_file() {
  local fresh=
  [[ -f $name && ! -L $name ]] || fresh=yes
  replace "$name" draft_file && { [[ ! $label$fresh ]] || relabel "$name" "$label"; }
}

remove_file() {
  if [[ -d $name && ! -L $name ]]; then rmdir --ignore-fail-on-non-empty -- "$name"; else despite_mark "$name" rm -f -- "$name"; fi
}

restore_state() {
  printf '%s\n' "$("list_$name")" >"$work/$name"
  "restore_$name" "$(merged "$work/$name")"
}

# A job that has ended is not run again.
start_unit() {
  systemctl daemon-reload
  [[ $(systemctl show -p Type -p RemainAfterExit -p Transient -p LoadState -- "$name" | sort | xargs) != @(*not-found*|*Transient=yes*|*Exit=no*oneshot) ]] || return 0
  systemctl reset-failed -- "$name"
  systemctl start -- "$name"
}

wanted_units() { find /etc/systemd/system -path '*.wants/*' -type l -printf '%f\n' | sort -u; }
offered_files() { find /etc -name '*.dpkg-dist' -o -name '*.ucf-dist' -o -name '*.rpmnew' | sort; }

# A package enables its services as it is installed, and lays its own version beside each file that is already there. What
# the server had of either is back by now.
reinstall() {
  local enabled offered
  enabled=$(wanted_units) offered=$(offered_files)
  reinstate "$@" || return
  comm -13 <(echo "$offered") <(offered_files) | xargs -rd '\n' rm --
  comm -13 <(echo "$enabled") <(wanted_units) | xargs -r systemctl disable --now --
}

operate() {
  case $verb in
    remove) remove_file ;;
    directory) mkdir -p -- "$name" && own "$name" && relabel "$name" "$label" ;;
    link) replace "$name" draft_link ;;
    write) write_file ;;
    copy) { cmp -s -- "$payload" "$name" || keep_copy "$name"; replace "$name" cp -a -- "$payload"; } ;;
    own) [[ ! -e $name && ! -L $name ]] || despite_mark "$name" own "$name" ;;
    sysctl) sysctl -qw "$name=$payload" ;;
    # Since util-linux 2.39, a remount keeps each restriction that it is not told to lift.
    remount) mount --options-mode ignore -o "remount,exec,suid,dev,$payload" -- "$name" ;;
    clear | state) restore_state ;;
    stop) ! systemctl -q is-active -- "$name" || unit stop ;;
    start) start_unit ;;
    restart) unit try-restart ;;
    *) false ;;
  esac
}

carry_out() { until operate; do make_room || { echo "$resource" >&3 && break; }; done; }

# Calls the function $1 for the operations that have one of the verbs after it, in the order of the list.
each() {
  local at verb resource name mode owner payload expected label
  for ((at = 0; at < ${#fields[@]}; at += 7)); do
    verb=${fields[at]} resource=${fields[at + 1]} mode=${fields[at + 2]} owner=${fields[at + 3]}
    payload=${fields[at + 4]} expected=${fields[at + 5]} label=${fields[at + 6]} name=${resource#*:}
    [[ " ${*:2} " != *" $verb "* ]] || "$1"
  done
}

# $1 is a verb, and $2 the function that does it to all of its packages at once.
each_package() {
  local at names=()
  for ((at = 0; at < ${#fields[@]}; at += 7)); do [[ ${fields[at]} != "$1" ]] || names+=("${fields[at + 1]#*:}"); done
  ((${#names[@]} > 0)) || return
  until "$2" "${names[@]}"; do make_room || { printf 'package:%s\n' "${names[@]}" >&3 && break; }; done
}

# Standard input has seven NUL-ended fields for each operation: see operations.ts. It prints what it could not put back,
# and what the tools say goes to standard error.
put_back() {
  local fields work
  mapfile -d '' fields
  work=$(mktemp -d) || { echo 'everything, since /run is full' && return; }
  {
    each weigh_edits write remove
    # A firewall is cleared while the tools that its package brought are still there.
    each carry_out clear
    each carry_out stop
    # A new package goes while its files are whole, and a lost one comes back once its repository's settings have.
    each_package uninstall remove_only
    each carry_out remove directory link write copy own
    ! each_package install reinstall || each carry_out remove directory link write copy own
    each carry_out sysctl remount state
    each carry_out start
    each carry_out restart lost
  } 3>&1 >&2 </dev/null
  rm -rf "$work"
}
