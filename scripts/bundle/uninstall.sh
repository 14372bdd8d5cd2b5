#!/bin/bash
# Removes the installed program that this file lies in, and its units. The config, the data and the account stay.
set -euo pipefail
shopt -s nullglob
program=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/bundle/common.sh
source "$program/common.sh"

(($# == 0)) || refuse "$0 takes no options." "It removes $program, and keeps all data."
link=/usr/bin/stigwright
[[ $program == /opt/stigwright ]] || link=${program%/*}/bin/stigwright
[[ -f $program/RELEASE && $(readlink "$link") == "$program"/* ]] ||
  refuse "$program is not an installed copy." 'Run the uninstall.sh in /opt/stigwright, or in PREFIX/program.'
[[ -w $program ]] || refuse "You may not remove $program." 'Use sudo.'
require_no_run

kept=${program%/*}
if [[ $program == /opt/stigwright ]]; then
  systemctl stop 'stigwright-*.timer' 'stigwright-*.service'
  systemctl --quiet disable stigwright-{serve.service,watchdog.service,nightly@.timer}
  rm -rf /usr/local/lib/systemd/system/stigwright-* /etc/systemd/system/stigwright-*.d/50-config.conf
  find /etc/systemd/system -maxdepth 1 -name 'stigwright-*.d' -empty -delete
  systemctl daemon-reload
  kept='/etc/stigwright and /var/lib/stigwright'
fi
rm -rf "$link" "$program"
echo "Removed $program. The files in $kept are kept."
