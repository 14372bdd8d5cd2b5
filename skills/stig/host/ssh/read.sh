#!/bin/bash
# Prints path, real path, kind and text of each argument, each ended by a NUL. An argument may hold a "*".
set -eu
shopt -s nullglob
IFS=
paths=()
for pattern; do
  # shellcheck disable=SC2206 # expanding the wildcard is the point
  if [[ $pattern == *'*'* ]]; then paths+=($pattern); else paths+=("$pattern"); fi
done
((${#paths[@]})) || exit 0
mapfile -d '' reals < <(realpath -mz -- "${paths[@]}")
for n in "${!paths[@]}"; do
  path=${paths[n]} kind=other text=
  if [[ ! -e $path ]]; then
    kind=absent
  # read succeeds only where it meets a NUL or its limit before the end of the file.
  elif [[ -f $path ]] && ! read -r -d '' -n 1048577 text <"$path"; then
    kind=text
  else
    text=
  fi
  printf '%s\0' "$path" "${reals[n]}" "$kind" "$text"
done
