#!/bin/bash
# Installs again each package that has one of these files, other than as a configuration file, as its next upgrade would.
source ../host/platform/platform.sh
[[ $platform == debian ]] || { echo '== no dpkg' && exit; }
cd /var/lib/dpkg/info || exit
done=() unable=()
for list in $(grep -lxFf <(printf '%s\n' "$@" "${@#/usr}" | grep -vxFf <(cat ./*.conffiles)) -- *.list | head -n 20); do
  name=${list%.list}
  version=$(dpkg-query -W -f '${Version}' -- "$name")
  kept=(/var/cache/apt/archives/"${name%:*}_${version/:/%3a}"_*.deb)
  if { [[ -f ${kept[0]} ]] && dpkg --force-confold -i "${kept[0]}"; } || { apt-get -s --reinstall install -- "$name=$version" | grep -q ^Inst && apt_quietly --reinstall install -- "$name=$version"; }
  then done+=("$name"); else unable+=("$name"); fi &>/dev/null </dev/null
done
# As the next boot would.
systemd-tmpfiles --create &>/dev/null
echo '== done' && printf '%s\n' "${done[@]}"
echo '== unable' && printf '%s\n' "${unable[@]}"
echo '== end'
