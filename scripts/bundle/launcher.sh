#!/bin/sh
# Starts stigwright with the bundle's own Node, and the libraries that were added to the bundle.
program=$(dirname "$(dirname "$(readlink -f "$0")")")
[ ! -d "$program/lib" ] || export LD_LIBRARY_PATH="$program/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$program/runtime/bin/node" "$program/dist/appliance/cli/main.js" "$@"
