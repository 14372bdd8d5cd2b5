#!/bin/bash
# Even root cannot change a file that is marked immutable. The mark is lifted for one command, and set again.
is_immutable() { [[ -e $1 && ! -w $1 && $(lsattr -d -- "$1" 2>/dev/null) =~ ^[^\ ]*i ]]; }
# despite_mark PATH COMMAND...
despite_mark() {
  local failure=0
  if ! is_immutable "$1"; then
    "${@:2}"
    return
  fi
  chattr -i -- "$1" || return
  "${@:2}" || failure=$?
  [[ ! -e $1 ]] || chattr +i -- "$1" || return
  echo "$1 is immutable. The mark was lifted for this change, and set again."
  return "$failure"
}
