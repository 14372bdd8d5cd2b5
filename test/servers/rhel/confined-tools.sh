#!/bin/bash
# chronyc enters a domain of its own, which may not write to a file in /run.
# rule: chronyd_or_ntpd_set_maxpoll FIXED
# site time_server: time.lab.test
prepare() { [[ $(getenforce) == Enforcing ]]; }
check() { ! grep -a 'avc: *denied.*\(stigwright\|comm="chronyc"\)' /var/log/audit/audit.log >&2; }
