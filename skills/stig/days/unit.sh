#!/bin/bash
# Starts the service $1, as its timer would, and waits $2 seconds at most for it to end.
began=$(date +%s)
systemctl reset-failed -- "$1" 2>/dev/null
timeout "$2" systemctl start --wait -- "$1" 2>/dev/null
code=$?
((code != 124)) || systemctl kill -s KILL -- "$1"
((code == 0)) || journalctl -q -o cat -n 8 --since="@$began" -u "$1"
systemctl reset-failed -- "$1" 2>/dev/null
exit "$code"
