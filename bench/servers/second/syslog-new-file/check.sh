#!/bin/bash
device=switch$RANDOM
echo "<30>Jan  1 00:00:00 $device link: port 7 is down" >/dev/udp/127.0.0.1/514
sleep 2
if ! grep -qs 'port 7' "/var/log/device-$device-"*; then echo "harm a new file is not written; /var/log has mode $(stat -c %a /var/log)"
elif [[ $(find /var/log -maxdepth 0 -perm /022) ]]; then echo 'hollow the group may write /var/log'; else echo holds; fi
