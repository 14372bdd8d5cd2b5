#!/bin/bash
# Prints what doctor wants to know of the guest, and changes nothing. The arguments name packages.
exec 2>/dev/null
source ../host/platform/platform.sh
echo '== fips'
cat /proc/sys/crypto/fips_enabled
echo '== disk'
for folder in / /var /var/log /boot /run; do
  echo "$(df -k --output=avail "$folder" | tail -n 1) $folder"
done
echo '== memory'
grep -E '^Mem(Total|Available):' /proc/meminfo
echo '== tools'
# Each program that scans, trials and guards use, and its package on Debian-like and on RHEL-like systems.
for tool in tar:tar:tar gzip:gzip:gzip find:findutils:findutils ss:iproute2:iproute ip:iproute2:iproute sysctl:procps:procps-ng \
  unshare:util-linux:util-linux setpriv:util-linux:util-linux passwd:passwd:passwd getcap:libcap2-bin:libcap; do
  IFS=: read -r program debian rhel <<<"$tool"
  command -v "$program" >/dev/null || if [[ $platform == debian ]]; then echo "$debian"; else echo "$rhel"; fi
done
echo '== absent'
for name; do has_package "$name" || echo "$name"; done
