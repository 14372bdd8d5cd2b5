#!/bin/bash
# Logs a message of PRIORITY, and says whether it arrives in one of the files that follow.
mark="A trial of logging, $$-$RANDOM"
# A filter may drop what one program says, so where there is one, the message also comes in the names of those that matter.
names=(stigwright)
if grep -Eqs '^[^#]*(\bstop\b|~\s*$)' /etc/rsyslog.conf /etc/rsyslog.d/*.conf; then
  case $1 in auth*) names+=(sshd sudo login) ;; cron*) names+=(CRON) ;; esac
fi
for name in "${names[@]}"; do logger -p "$1" -t "$name" -- "$mark by stigwright as $name" || exit; done
# journald reads audit records first, and after a burst of them it can be minutes before it hands a message on.
journalctl --sync 2>/dev/null
# While rsyslog waits for a log server or its name, every message waits too, and is late but not lost.
patience=20
! grep -Eqs '^[^#]*(\s@|omfwd|omrelp)' /etc/rsyslog.conf /etc/rsyslog.d/*.conf || patience=100
for ((end = SECONDS + patience; SECONDS < end; )); do
  lost=$(printf '%s\n' "${names[@]}" | grep -vxFf <(echo; tail -qc 1M -- "${@:2}" 2>/dev/null | grep -aF -- "$mark" | sed 's/.* as //'))
  [[ $lost ]] || { echo arrived && exit; }
  sleep 0.5
done
echo "lost${lost:+ }${lost//$'\n'/, }"
