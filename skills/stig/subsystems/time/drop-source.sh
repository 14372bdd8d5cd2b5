#!/bin/bash
# Takes SERVER out of the sources in FILE.
sed -i --follow-symlinks -E "/^\s*server\s+${2//./\\.}(\s|$)/d" "$1"
