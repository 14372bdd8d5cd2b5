#!/bin/bash
password="Next-Horse-$RANDOM-Staple"
if ! got=$(printf '%s\n' "$password" "$password" | passwd lena 2>&1); then echo "harm no password can be set: $(tail -n 1 <<<"$got")"; exit; fi
method=$(getent shadow lena | cut -d '$' -f 2)
if [[ $method == 6 ]]; then echo holds; else echo "hollow a new password is hashed with method $method, not SHA-512"; fi
