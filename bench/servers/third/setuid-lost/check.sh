#!/bin/bash
got=$(runuser -u watcher -- /usr/local/bin/check_icmp -H 127.0.0.1 -n 1 2>&1 | tail -n 1)
group=$(stat -c %g /usr/local/bin/check_icmp)
if [[ $got != OK* ]]; then echo "harm the probe says: ${got:0:100}"
elif ((group >= 1000)); then echo "hollow the program's group is not a system group"; else echo holds; fi
