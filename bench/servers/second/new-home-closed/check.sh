#!/bin/bash
name=pupil$RANDOM
echo "$name" >>/etc/class-list && /usr/local/sbin/enrol-class
status=$(curl -s -m 10 -o /dev/null -w '%{http_code}' "http://127.0.0.1/~$name/index.html")
if [[ $status != 200 ]]; then echo "harm a new home has mode $(stat -c %a "/home/$name"), and its page gets $status"; exit; fi
mask=$(su - "$name" -c umask)
if [[ $mask == *7 ]]; then echo holds; else echo "hollow a login has umask $mask"; fi
