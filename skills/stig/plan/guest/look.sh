#!/bin/bash
# Describes the folder, package, service or kernel parameter NAME, and changes nothing.
kind=$1 name=$2
case $kind in
  folder) find -H "$name" -maxdepth 1 -printf '%m %u %g %y %p\n' ;;
  package)
    if command -v dpkg-query >/dev/null; then
      dpkg-query -W -f '${Package} ${Version} ${Status}\n' -- "$name"
    else
      rpm -q -- "$name"
    fi
    ;;
  service) systemctl show -p LoadState,ActiveState,UnitFileState,Result,FragmentPath -- "$name" ;;
  sysctl) sysctl -n -- "$name" ;;
esac
