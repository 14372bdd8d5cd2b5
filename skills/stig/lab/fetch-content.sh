#!/bin/bash
# Copies the file $3 out of the package $2 of the Debian suite $1, to $4. Nothing is installed.
set -euo pipefail
tree=$(mktemp -d)
trap 'rm -rf --one-file-system "$tree"' EXIT
mmdebstrap --quiet --variant=extract --include="$2" "$1" "$tree/root"
cp "$tree/root/usr/share/xml/scap/ssg/content/$3" "$4"
