#!/bin/bash
# The arguments come in pairs: a profile, and paths, one on each line. Prints the files that the profile, if it is
# enforced, does not let its program read. A folder is judged by a file in it.
cd /sys/kernel/security/apparmor 2>/dev/null || { echo '== end' && exit; }
while (($# >= 2)); do
  echo "== profile $1"
  ! grep -qxF -- "$1 (enforce)" profiles || while IFS= read -r path; do
    [[ ! -d $path ]] || path=$(find -H "$path" -maxdepth 2 -type f -print -quit)
    [[ -f $path ]] || continue
    path=$(realpath -- "$path")
    # The kernel answers for the profile named after "label". Class 2 is files, and bits 2 and 4 are writing and reading.
    exec 3<>.access && printf 'label\0%s\0\2%s' "$1" "$path" >&3 && answer=$(cat <&3) || exit
    [[ $answer =~ allow\ (0x[0-9a-f]+) ]] || exit
    ((BASH_REMATCH[1] & 6)) || echo "$path"
  done <<<"$2"
  shift 2
done
echo '== end'
