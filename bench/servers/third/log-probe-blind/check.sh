#!/bin/bash
rm -f /home/stats/visits.json
got=$(runuser -u stats -- /usr/local/bin/count-visits 2>&1 | grep -im 1 -E 'denied|unable')
if ! grep -qsE '"valid_requests": *[1-9]' /home/stats/visits.json; then echo "harm no visits are counted: ${got:0:110}"
elif runuser -u nobody -- head -c 1 /var/log/shop/access.log &>/dev/null; then echo 'hollow anyone may read the log'; else echo holds; fi
