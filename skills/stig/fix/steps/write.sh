#!/bin/bash
# Replaces PATH with standard input in one rename. It keeps owner, ACL, SELinux label and, unless MODE is given, mode.
# PARSERS is bash that judges the file, and must accept it first.
set -eu
source ../../host/platform/immutable.sh
path=$1 mode=$2 parsers=${3-}
folder=${path%/*}/
[[ -d $folder ]] || mkdir -p -- "$folder"
draft=$(mktemp -- "$folder.stigwright.XXXXXX")
new=
trap '[[ ! -e $draft ]] || rm -f -- "$draft" ${new:+"$path"}' EXIT
cat >"$draft"
if [[ -e $path ]]; then
  cp --attributes-only --preserve=all --no-preserve=timestamps -- "$path" "$draft"
else
  new=yes
  : "${mode:=0644}"
fi
[[ -z $mode ]] || chmod -- "$mode" "$draft"

# The parsers read the draft in the file's place, with all that includes it, where no other process can see it.
if [[ $parsers ]]; then
  [[ ! $new ]] || cp --attributes-only --preserve=all -- "$draft" "$path"
  # shellcheck disable=SC2016 # the inner shell expands these
  if ! complaint=$(unshare -m bash -c 'mount --bind -- "$0" "$1" || exit'$'\n'"$parsers" "$draft" "$path" 2>&1); then
    # What they say of the present file as well is not this edit's doing.
    if [[ $complaint != "$(bash -c "$parsers" "$draft" "$path" 2>&1)" || ! $complaint ]]; then
      printf '%s was not written, since its own parser rejects the result:\n%s\n' "$path" "$complaint" >&2
      exit 1
    fi
  fi
fi
sync -- "$draft"
despite_mark "$path" mv -fT -- "$draft" "$path"
if [[ $new ]] && command -v restorecon >/dev/null; then restorecon -- "$folder" "$path"; fi
