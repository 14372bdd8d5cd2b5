#!/bin/bash
rm -f /home/stock/parts.sql
got=$(runuser -u stock -- /usr/local/bin/dump-stock 2>&1)
if [[ ! -s /home/stock/parts.sql ]]; then echo "harm the job writes no dump: ${got:0:100}"; exit; fi
seconds=$(printf '%s\n' 'declare -p TMOUT' exit | timeout 10 script -qc 'su - stock' /dev/null | grep -aoP 'TMOUT="\K\d+')
if ((${seconds:-0} >= 1 && seconds <= 900)); then echo holds; else echo "hollow a login has TMOUT ${seconds:-unset}"; fi
