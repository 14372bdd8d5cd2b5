#!/bin/bash
# Starts the Perl program $1 unless it runs, waits up to $2 seconds for it to see an SSH client from each of the other
# arguments, and prints all that it has seen. It ends with our connection.
seen=/run/stigwright-traffic.$STIGWRIGHT_SHELL
if [[ ! -e $seen ]] && command -v perl >/dev/null; then
  port=$(sshd -T 2>/dev/null | sed -n 's/^port //p' | head -n 1)
  install -m 600 /dev/null "$seen"
  # shellcheck disable=SC2016 # the inner shell expands these
  setsid --fork sh -c 'nice -n 10 perl -e "$0" "$1" "$2" >>"$3"; rm -f "$3"' "$1" "$STIGWRIGHT_SHELL" "${port:-22}" "$seen" </dev/null &>/dev/null
fi
for address in "${@:3}"; do
  while [[ -e $seen ]] && ((SECONDS < $2)) && ! grep -qF "client $address " "$seen"; do sleep 1; done
done
echo '== seen'
cat "$seen" 2>/dev/null
echo '== end'
