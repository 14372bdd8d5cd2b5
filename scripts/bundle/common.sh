#!/bin/bash
# Shared by the scripts that make, install and remove a bundle.

refuse() {
  printf 'stigwright: %s\n%s\n' "$1" "$2" >&2
  exit 1
}

# A run loads its code as it goes, so the program must not change under it. Its lock is an abstract socket.
require_no_run() {
  ! grep -q ' @stigwright-' /proc/net/unix || refuse 'A run is going on.' 'Wait for its end, or stop it.'
}
