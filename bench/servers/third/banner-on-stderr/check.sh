#!/bin/bash
got=$(runuser -u monitor -- /usr/local/bin/probe-users 2>&1 | head -n 1)
if [[ $got != 'USERS OK'* ]]; then echo "harm the probe says: ${got:0:100}"; exit; fi
shown=$(ssh -n -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null visitor@127.0.0.1 true 2>&1)
if [[ $shown == *"$(head -n 1 /etc/issue.net)"* ]]; then echo holds; else echo 'hollow a visitor sees no banner'; fi
