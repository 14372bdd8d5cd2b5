#!/bin/bash
cd / || exit
mark=disk-$RANDOM$RANDOM
logger -p daemon.err -t raid "$mark has failed" && journalctl --sync
got=$(runuser -u logcheck -- /usr/sbin/logcheck -o -t 2>&1)
if [[ $got != *"$mark"* ]]; then echo "harm logcheck misses a new event: $(grep -m 1 -iE 'denied|error|could not' <<<"$got" | head -c 100)"
elif runuser -u nobody -- journalctl --version >/dev/null 2>&1; then echo 'hollow anyone may run journalctl'; else echo holds; fi
