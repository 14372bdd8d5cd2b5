#!/bin/bash
# `sed -i` replaces a link with a file, unless it is told to follow it.
sed() {
  if [[ " $* " =~ \ (-[Enrsz]*i|--in-place) ]]; then command sed --follow-symlinks "$@"; else command sed "$@"; fi
}
