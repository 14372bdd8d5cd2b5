#!/bin/bash
# Lists the rest of the system, but not the application's data, which may be vast. $1 is the format of an entry.
{
  find /usr /bin /sbin /lib /lib64 /boot /opt /var/log /var/lib/aide -xdev \
    \( -path /usr/share/doc -o -path /usr/share/man -o -path /usr/share/locale -o -path /usr/share/zoneinfo \
    -o -path /usr/lib/sysimage -o -name __pycache__ \) -prune \
    -o -printf "$1"
  find / -maxdepth 1 -printf "$1"
  find /root /home /srv /var -maxdepth 2 \( -path '/var/tmp/*' -o -path '/var/cache/*' \) -o -printf "$1"
} 2>/dev/null
exit 0
