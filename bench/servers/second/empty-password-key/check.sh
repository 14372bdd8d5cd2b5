#!/bin/bash
if ! got=$(rsync -a -e 'ssh -F /root/offsite/config' server:/srv/share/ /root/offsite/copy/ 2>&1); then echo "harm the backup fails: $(head -n 1 <<<"$got" | tr -d '\r')"
elif grep -q '^offsite::' /etc/shadow; then echo 'hollow offsite has an empty password'; else echo holds; fi
