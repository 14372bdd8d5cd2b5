#!/bin/bash
set -eu
groupadd batch
useradd -m -s /bin/sh -G batch exporter
useradd -m -s /bin/sh -G batch mirror
install -m 660 -o exporter -g batch /dev/null /var/log/nightly.log
install -d -m 755 -o exporter /srv/exports && install -d -m 755 -o mirror /srv/mirror
crontab -u exporter - <<<'10 1 * * * cp -v /etc/hostname /srv/exports/host >>/var/log/nightly.log 2>&1'
crontab -u mirror - <<<'40 1 * * * rsync -rv /srv/exports/ /srv/mirror/ >>/var/log/nightly.log 2>&1'
for who in exporter mirror; do runuser -u $who -- sh -c "$(crontab -u $who -l | cut -d ' ' -f 6-)"; done
