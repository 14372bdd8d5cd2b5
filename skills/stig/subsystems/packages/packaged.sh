#!/bin/bash
# Prints those of these files that a package brought, and then a dot.
source ../../host/platform/platform.sh
packaged_among "$@" 2>/dev/null
echo .
