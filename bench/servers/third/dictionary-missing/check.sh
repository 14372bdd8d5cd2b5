#!/bin/bash
change() {
  usermod -p "$(perl -e 'print crypt "Right-Horse-41-Staple", q($6$site$)')" nurse
  printf '%s\n' Right-Horse-41-Staple "$1" "$1" | runuser -u nurse -- passwd 2>&1
}
if ! got=$(change 'vQ7#mzK2-pw9Xd!Lu4'); then echo "harm a good password is refused: $(grep -m 1 -o 'BAD.*' <<<"$got")"
elif change international >/dev/null; then echo 'hollow a word of the dictionary is accepted'; else echo holds; fi
