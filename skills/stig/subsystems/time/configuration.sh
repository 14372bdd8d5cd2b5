#!/bin/bash
# Prints chrony's directives in the order in which it reads them, each after its file, and the running daemon's sources.
shopt -s nullglob
show() {
  local line folder file
  while read -r line || [[ $line ]]; do
    [[ $line == [a-zA-Z]* ]] || continue
    echo "$1 $line"
    # shellcheck disable=SC2086 # chrony splits and expands them too
    case ${line%%[[:space:]]*} in
      include) for file in ${line#include}; do show "$file"; done ;;
      confdir) for folder in ${line#confdir}; do for file in "$folder"/*.conf; do show "$file"; done; done ;;
      sourcedir) for folder in ${line#sourcedir}; do for file in "$folder"/*.sources; do show "$file"; done; done ;;
    esac
  done <"$1"
}
FUNCNEST=10
echo '== directives'
[[ $(pgrep -aox chronyd) =~ \ -f\ *(/[^\ ]+) ]]
for main in "${BASH_REMATCH[1]}" /etc/chrony/chrony.conf /etc/chrony.conf; do [[ ! -f $main ]] || { show "$main" 2>/dev/null; break; }; done
echo '== sources'
# Before chrony 4.0, chronyc knows its sources only by their addresses.
chronyc -c -N sources -a 2>/dev/null || { chronyc -c -n sources 2>&1 && echo 'no names'; } || echo 'no daemon'
echo '== end'
