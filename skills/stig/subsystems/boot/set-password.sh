#!/bin/bash
# In FILE, replaces the password hash whose SHA-256 is DIGEST with HASH. Other people's passwords stay.
hashes=$(grep -oE 'grub\.pbkdf2\.[[:alnum:].]+' "$1" || true)
for hash in $hashes; do
  [[ $(printf %s "$hash" | sha256sum) != "$2 "* ]] || sed -i --follow-symlinks "s/$hash/$3/" "$1"
done
