#!/bin/bash
# Succeeds if any of the named packages can now be downloaded. It installs nothing.
source ../../host/platform/platform.sh
folder=$(mktemp -d /run/stigwright-download.XXXXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
for name in "$@"; do
  download_package "$name" && exit
done
exit 1
