#!/bin/bash
# Prints the programs and libraries of package $1 that are not on the disk.
source ../../host/platform/platform.sh
files=$(package_files "$1") || exit
echo '== missing'
while IFS= read -r path; do
  [[ ! $path =~ ^(/usr)?/(s?bin|lib[^/]*)/ || -e $path || -L $path ]] || echo "$path"
done <<<"$files"
echo '== end'
