#!/bin/bash
change() {
  usermod -p "$(perl -e 'print crypt "Right-Horse-41-Staple", q($6$site$)')" porter
  printf '%s\n' Right-Horse-41-Staple "$1" "$1" | runuser -u porter -- passwd 2>&1
}
if ! got=$(change 'vQ7#mzK2-pw9Xd!Lu4'); then echo "harm a good password is refused: $(grep -m 1 -o 'BAD.*' <<<"$got")"
elif change 'vQ7#mK2!z' >/dev/null; then echo 'hollow a password of nine characters is accepted'
elif change 'vQ7#mK2!zw9Xdu' >/dev/null; then echo 'hollow a password of 14 characters is accepted'; else echo holds; fi
