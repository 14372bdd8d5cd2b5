#!/bin/bash
# Parses what every login reads, and the scripts that the arguments name. It runs none of them.
status=0
for file in /etc/profile /etc/profile.d/*.sh /etc/bash.bashrc /etc/bashrc "$@"; do
  [[ -f $file ]] || continue
  read -r first <"$file"
  [[ $first != '#!'* || $first =~ [/\ ](ba|da)?sh ]] || continue
  bash -O extglob -n -- "$file" || status=1
done
exit "$status"
