#!/bin/bash
# Times `oscap xccdf eval --rule` as an engineer would run it, on the gzipped tar on standard input. $1 holds the rule
# ids, and the other arguments go to oscap. Prints the start and the end of each, in seconds.
folder=$(mktemp -d /run/stigwright-scan.XXXXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
cd "$folder" && tar -xzmf - || exit
read -ra rules <<<"$1"
shift
source ../skills/stig/scap/scan/signed.sh
for rule in "${rules[@]}"; do
  began=$EPOCHREALTIME
  oscap xccdf eval --rule "$rule" "$@" content.xml >/dev/null
  status=$?
  ((status == 0 || status == 2)) || exit "$status"
  echo "$began $EPOCHREALTIME"
done
