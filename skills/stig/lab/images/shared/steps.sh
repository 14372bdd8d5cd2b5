#!/bin/bash
# What every image's build.sh begins and ends with. Its $1 is the folder to make, which is named for a digest of the
# image's recipe and of this folder, so any edit makes a new image.
set -euo pipefail
umask 022
out=$1
recipe=$(cd "$(dirname "$0")" && pwd)
shared=$(dirname "${BASH_SOURCE[0]}")
work=$out.partial
root=$work/tree/root

# An interrupted build can leave /dev, /proc and /sys mounted in its tree.
rm -rf --one-file-system "$work"
mkdir -p "$work"
# The tree has set-uid programs, which no user of this machine should reach.
mkdir -m 700 "$work/tree"
ssh-keygen -q -t ecdsa -N '' -C stigwright-lab -f "$work/id_ecdsa"
(umask 077 && head -c 18 /dev/urandom | base64 >"$work/sudo-password")

# Runs the recipe's configure.sh inside the new root, with these arguments, and the operator's password as its input.
configure() {
  cp -r "$recipe" "$root/recipe"
  cp "$shared"/* "$work/id_ecdsa.pub" "$root/recipe"
  # shellcheck disable=SC2016 # the inner shell expands these
  unshare --mount --pid --fork --mount-proc="$root/proc" \
    bash -c 'mount --rbind /dev "$0/dev" && exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin HOME=/root bash /recipe/configure.sh "$@"' \
    "$root" "$@" <"$work/sudo-password"
  rm -r "$root/recipe"
  cut -d ' ' -f 1,2 "$root"/etc/ssh/ssh_host_*_key.pub >"$work/host-keys"
}

finish() { mv "$work" "$out"; }
