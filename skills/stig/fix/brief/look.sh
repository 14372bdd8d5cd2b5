#!/bin/bash
# Describes the folder, package, service or kernel parameter NAME, and changes nothing.
source ../../host/platform/platform.sh
kind=$1 name=$2
case $kind in
  folder) find -H "$name" -maxdepth 1 -printf '%m %u %g %y %p\n' ;;
  package) list_packages "$name" ;;
  service)
    systemctl show -p LoadState,ActiveState,UnitFileState,Result,ConditionResult,FragmentPath,DropInPaths -- "$name"
    journalctl -qb -u "$name" -p warning -n 5 -o cat
    ;;
  sysctl) sysctl -n -- "$name" ;;
esac
