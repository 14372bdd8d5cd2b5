#!/bin/bash
# Has the service $1 read its configuration again, and prints "reloaded" or "restarted". It restarts one that cannot
# reload, or is not running, and with "restart" as $2 any. It fails, and says why, if the service is not up afterwards.
unit=$1 verb=restart
[[ $2 == restart || $(systemctl show -p CanReload -p ActiveState -- "$unit" | sort | xargs) != 'ActiveState=active CanReload=yes' ]] || verb=reload
began=$(date +%s)
systemctl reset-failed -- "$unit"
# A service of the simple type counts as started before it has read anything.
if systemctl "$verb" -- "$unit" 2>/dev/null && sleep "${3-2}" && [[ $(systemctl show -p SubState -- "$unit") == SubState=@(running|exited) ]]; then
  echo "${verb}ed"
else
  journalctl -q -o cat -n 8 --since="@$began" -u "$unit"
  exit 1
fi
