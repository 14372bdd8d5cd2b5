#!/bin/bash
# Replaces a file in one rename, so that nobody reads half of it and no crash leaves half of it.
source ./immutable.sh

# replace PATH COMMAND...: the command gets the draft's path as its last argument, and must make the draft whole.
replace() {
  # Programs that read a whole folder skip a name like this, and the next try takes it over if this one is killed.
  local draft=${1%/*}/.stigwright-draft~
  rm -f -- "$draft"
  if (umask 077 && "${@:2}" "$draft") && { [[ -L $draft ]] || sync -- "$draft"; } && despite_mark "$1" swap_in "$draft" "$1"; then
    sync -- "${1%/*}/"
  else
    rm -f -- "$draft"
    return 1
  fi
}

# A file that is mounted by itself, as a container's /etc/hosts is, cannot be renamed over.
swap_in() { mv -fT -- "$1" "$2" || { mountpoint -q -- "$2" && cat -- "$1" >"$2" && rm -- "$1"; }; }

# like PATH DRAFT: fills the draft from standard input, with the owner, mode, ACL and label that the file has.
like() { cat >"$2" && { [[ ! -f $1 || -L $1 ]] || cp --attributes-only --preserve=all --no-preserve=timestamps -- "$1" "$2"; }; }
