#!/bin/bash
count() { grep -rhs --exclude-dir=journal 'Accepted publickey for visitor' /var/log | wc -l; }
before=$(count) mark=mark-$RANDOM$RANDOM
if ! ssh -n -F /root/visitor/config server true; then echo 'harm visitor cannot log in'; exit; fi
logger -p daemon.info "$mark"; sleep 2
if ! grep -rqs --exclude-dir=journal "$mark" /var/log; then echo 'harm rsyslog writes nothing'
elif (($(count) > before)); then echo holds; else echo 'hollow a login by SSH is in no log file'; fi
