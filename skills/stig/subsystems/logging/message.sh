#!/bin/bash
# Logs a message of PRIORITY, and says whether it arrives in one of the files that follow.
mark="A trial of logging, $$-$RANDOM"
logger -p "$1" -t stigwright -- "$mark" || exit
# journald reads audit records first, and after a burst of them it can be minutes before it hands a message on.
journalctl --sync 2>/dev/null
# While rsyslog waits for a log server or its name, every message waits too, and is late but not lost.
patience=20
! grep -Eqs '^[^#]*(\s@|omfwd|omrelp)' /etc/rsyslog.conf /etc/rsyslog.d/*.conf || patience=100
for ((end = SECONDS + patience; SECONDS < end; )); do
  if tail -qc 1M -- "${@:2}" 2>/dev/null | grep -aqF -- "$mark"; then echo arrived && exit; fi
  sleep 0.5
done
echo lost
