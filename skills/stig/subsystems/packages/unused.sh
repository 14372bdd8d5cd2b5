#!/bin/bash
# Prints each program that apt would take away with the packages that it holds to be unused, after its package.
source ../../host/platform/platform.sh
echo '== unused'
for name in $(would_remove autoremove 2>/dev/null); do
  package_files "$name" | grep -E '/s?bin/.' | sed "s/^/$name /"
done
echo '== end'
