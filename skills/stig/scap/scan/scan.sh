#!/bin/bash
# Grades the content on standard input, a gzipped tar of content.xml and perhaps tailoring.xml, and prints the gzipped
# ARF. Arguments go to oscap. The folder is new each time: no fix can have touched the content, and no old result
# can be mistaken for this one.
folder=$(mktemp -d /run/stigwright-scan.XXXXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
cd "$folder" && tar -xzmf - || exit
source ./signed.sh
# oscap unpacks checks that are scripts into /tmp, which a hardened server mounts noexec. It then hands each to a helper
# that comes in another package. Where that is missing, bash stands in.
mkdir bin && ln -s "$BASH" bin/oscap-run-sce-script || exit
PATH=$PATH:$folder/bin TMPDIR=$folder oscap xccdf eval --skip-valid --results-arf results.xml "$@" content.xml >/dev/null
status=$?
# 2 means that some rule failed.
((status == 0 || status == 2)) || exit "$status"
gzip -1 <results.xml
