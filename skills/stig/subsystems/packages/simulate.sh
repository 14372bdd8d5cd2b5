#!/bin/bash
# Prints the packages that would go if the others were installed or removed, as $1 says. It changes nothing.
source ../../host/platform/platform.sh
echo '== removed'
removed=$(would_remove "$@" 2>/dev/null | sort -u)
echo "$removed"
# One that only brings others along has no job of its own.
echo '== with files'
for name in $removed; do
  package_files "$name" | grep -vE '^/usr/share/(doc|lintian|bug)' | while read -r path; do [[ ! -f $path ]] || { echo "$name" && break; }; done
done
echo '== end'
