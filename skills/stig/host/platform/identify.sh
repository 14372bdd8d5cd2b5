#!/bin/bash
# Says what this guest is.
exec 2>/dev/null
source ./platform.sh
# shellcheck source=/dev/null
. /etc/os-release
# Each value is read as a part of its own, which a line `== name` begins.
part() { printf '== %s\n%s\n' "$1" "$2"; }
part uuid "$(</sys/class/dmi/id/product_uuid)"
part host "$HOSTNAME"
part system "$PRETTY_NAME"
part release "$ID $VERSION_ID"
part packager "$packager"
about=$(oscap --version)
part scanner "$(grep -E '^(OpenSCAP|SCAP Version)' <<<"$about")"
part probes "$(grep ' probe_' <<<"$about")"
