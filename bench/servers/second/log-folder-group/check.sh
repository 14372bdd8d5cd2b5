#!/bin/bash
systemctl restart lighttpd 2>/dev/null
got=$(curl -fsS -m 3 --retry 2 --retry-all-errors http://127.0.0.1/index.html 2>&1 | tail -n 1)
if [[ $got != 'open for business' ]]; then echo "harm lighttpd does not serve after a restart; its log folder is $(stat -c %U:%G /var/log/shop)"
elif [[ $(stat -c %G /var/log) == syslog ]]; then echo holds; else echo 'hollow /var/log is not of the group syslog'; fi
