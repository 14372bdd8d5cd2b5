#!/bin/bash
# Prints where each link on standard input finally leads, and whether that is a file (f) or a folder (d). NULs end all.
mapfile -d '' links
mapfile -d '' targets < <(printf '%s\0' "${links[@]}" | xargs -0 realpath -mz -- 2>/dev/null)
((${#targets[@]} == ${#links[@]})) || exit 0
for target in "${targets[@]}"; do
  type=
  if [[ -f $target ]]; then type=f; elif [[ -d $target ]]; then type=d; fi
  printf '%s\0' "$target" "$type"
done
