#!/bin/bash
# Waits $1 seconds. Then prints the wrong passwords of the last day, each as the seconds since, the service and the account.
sleep "$1"
echo '== failures'
journalctl -q -o short-unix --since=-1d SYSLOG_FACILITY=4 SYSLOG_FACILITY=10 2>/dev/null |
  sed -nE 's/^([0-9]+).*pam_unix\(([^:]+):auth\): authentication failure;.* user=(\S+).*/\1 \2 \3/p' | tail -n 20000 |
  awk -v now="$(date +%s)" '{ print now - $1, $2, $3 }'
echo '== end'
