#!/bin/bash
# Runs inside a lab guest, and installs the Debian packages that are on standard input as a tar.
set -euo pipefail
source ../../host/platform/platform.sh
folder=$(mktemp -d -p /var/tmp)
trap 'rm -r "$folder"' EXIT
chmod 755 "$folder"
tar -xzmf - -C "$folder"
if [[ $packager == apt ]]; then
  apt_quietly --no-install-recommends install "$folder"/*.deb </dev/null
else
  # Without dpkg, each package has come as a tar of its files.
  for files in "$folder"/*; do tar -xf "$files" -C / --keep-directory-symlink --skip-old-files; done
  ldconfig
  ! selinuxenabled || for files in "$folder"/*; do tar -tf "$files" | cut -c 2- | restorecon -if -; done
  systemctl daemon-reload
fi
