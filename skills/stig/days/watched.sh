#!/bin/bash
# Runs the function `exercise`, and then lists the configuration and the logs that have changed meanwhile.
stamp=/run/stigwright-days
: >"$stamp"
exercise "$@" 2>&1
code=$?
printf '\n== changed\n'
find /etc /var/log -xdev -cnewer "$stamp" ! -type d | head -n 200
rm "$stamp"
# A job may have asked for a reboot in a few minutes.
[[ ! -e /run/systemd/shutdown/scheduled ]] || shutdown -c &>/dev/null
exit "$code"
