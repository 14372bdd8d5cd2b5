#!/bin/bash
# Prints what doctor wants to know of the guest, and changes nothing. The arguments name packages.
exec 2>/dev/null
echo '== fips'
cat /proc/sys/crypto/fips_enabled
echo '== disk'
for folder in / /var /var/log /boot /run; do
  echo "$(df -k --output=avail "$folder" | tail -n 1) $folder"
done
echo '== absent'
for name; do
  if [[ -e /var/lib/dpkg/status ]]; then
    # shellcheck disable=SC2016 # dpkg-query expands it
    [[ $(dpkg-query -W -f '${db:Status-Status}' -- "$name") == installed* ]]
  else
    rpm --quiet -q --whatprovides -- "$name"
  fi || echo "$name"
done
