#!/bin/bash
got=$(curl -fsS -m 10 http://127.0.0.1/cgi-bin/tickets/list 2>&1)
if [[ $got != 'printer jam' ]]; then echo "harm the ticket list fails: ${got:0:100}"
elif [[ $(find /usr/lib/cgi-bin ! -user root) ]]; then echo 'hollow tickets owns files in /usr/lib'; else echo holds; fi
