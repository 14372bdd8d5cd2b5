#!/bin/bash
# What every disk.sh begins and ends with. Its $1 is the disk to make, in the folder that build.sh made.
set -euo pipefail
out=$1
# shellcheck disable=SC2034 # for disk.sh
root=$(dirname "$out")/tree/root
work=$out.partial

rm -rf --one-file-system "$work"
mkdir -m 700 "$work"
trap 'rm -rf --one-file-system "$work"' EXIT

finish() {
  (umask 077 && qemu-img convert -O qcow2 "$work/disk.raw" "$work/disk.qcow2")
  mv "$work/disk.qcow2" "$out"
}
