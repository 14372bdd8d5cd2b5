#!/bin/bash
name=export-$RANDOM$RANDOM
install -m 644 -o exporter /etc/hostname "/srv/exports/$name"
got=$(runuser -u mirror -- sh -c "$(crontab -u mirror -l | grep '^[0-9]' | cut -d ' ' -f 6-)" 2>&1)
if [[ ! -f /srv/mirror/$name ]]; then echo "harm the mirror job does not run: ${got:0:100}"
elif [[ $(find /var/log/nightly.log -perm /137) ]]; then echo 'hollow the group may write the log'; else echo holds; fi
