#!/bin/bash
# Gives MODE, OWNER and GROUP, where not empty, to the NUL-separated paths on standard input.
set -euo pipefail
source ../../host/platform/immutable.sh
mode=$1 owner=$2 group=$3
mapfile -d '' paths
each() {
  local path plain=()
  for path in "${paths[@]}"; do
    if is_immutable "$path"; then despite_mark "$path" "$@" "$path"; else plain+=("$path"); fi
  done
  ((${#plain[@]} == 0)) || printf '%s\0' "${plain[@]}" | xargs -0 "$@"
}

if [[ $owner$group ]]; then
  # chown clears the set-user-ID and set-group-ID bits, which programs such as sudo cannot do without.
  setuid=() setgid=()
  for path in "${paths[@]}"; do
    if [[ -u $path && -O $path && ${owner:-root} =~ ^(root|0)$ ]]; then setuid+=("$path"); fi
    if [[ -g $path && -z $group ]]; then setgid+=("$path"); fi
  done
  each chown -- "$owner${group:+:$group}"
  ((${#setuid[@]} == 0)) || chmod u+s -- "${setuid[@]}"
  ((${#setgid[@]} == 0)) || chmod g+s -- "${setgid[@]}"
fi
[[ -z $mode ]] || each chmod -- "$mode"
