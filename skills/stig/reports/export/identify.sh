#!/bin/sh
# Prints the system's name and major version.
# shellcheck source=/dev/null
. /etc/os-release
echo "$ID ${VERSION_ID%%.*}"
