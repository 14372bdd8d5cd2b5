#!/bin/bash
# Lists the configuration, whose every version the appliance keeps, then the running units, mounts and modules.
# $1 is the format of an entry, and the other arguments are shell patterns for more places.
shopt -s nullglob
printf '%s\0' "${EPOCHREALTIME:-$(date +%s.%N)}"
format=$1
[[ -e /sys/fs/selinux/enforce ]] || format=${1/,%Z/}
IFS=
# Reading an RPM database touches the files beside it, so only the database itself is listed.
# shellcheck disable=SC2068 # expanding the patterns is the point
find /etc ${@:2} /run/systemd/units /var/lib/dpkg/{status,updates} /var/lib/rpm/{Packages,rpmdb.sqlite} \
  -xdev -name '*.mod' -path '/boot/*' -o -printf "$format" 2>/dev/null
printf '%s\0' "$(</proc/mounts)" "$(</proc/modules)"
