#!/bin/bash
# Succeeds if any of the named packages can now be downloaded. It installs nothing.
folder=$(mktemp -d /run/stigwright-download.XXXXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
for name in "$@"; do
  if [[ -e /var/lib/dpkg/status ]]; then
    apt-get download -qq -- "$name"
  else
    dnf -qy install --downloadonly --destdir "$folder" "$name"
  fi && exit
done
exit 1
