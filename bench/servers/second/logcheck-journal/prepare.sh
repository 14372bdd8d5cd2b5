#!/bin/bash
set -eu
# The site reads the journal alone, as Debian 12 does without rsyslog.
rm -f /etc/logcheck/logcheck.logfiles.d/syslog.logfiles
grep -rqx journal /etc/logcheck/logcheck.logfiles.d
test -f /etc/cron.d/logcheck
cd / && runuser -u logcheck -- /usr/sbin/logcheck -o >/dev/null
