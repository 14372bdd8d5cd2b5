#!/bin/bash
# Debian's aide has no default configuration, and RHEL's has this one.
[[ " $*" == *' '@(-c|--config)* ]] || set -- --config=/etc/aide.conf "$@"
exec /usr/bin/aide "$@"
