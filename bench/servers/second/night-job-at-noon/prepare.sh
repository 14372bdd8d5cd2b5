#!/bin/bash
set -eu
timedatectl set-timezone Asia/Tokyo
install -d /srv/ledger && echo rows >/srv/ledger/data
printf '%s\n' '[Unit]' 'Description=Cold backup, while the office is closed' '[Service]' Type=oneshot 'ExecStartPre=/usr/bin/systemctl stop mission' \
  'ExecStart=/usr/bin/tar -C /srv -czf /var/backups/ledger.tgz ledger' 'ExecStopPost=/usr/bin/systemctl start mission' >/etc/systemd/system/cold-backup.service
printf '%s\n' '[Timer]' 'OnCalendar=*-*-* 02:00' '[Install]' WantedBy=timers.target >/etc/systemd/system/cold-backup.timer
systemctl enable -q --now cold-backup.timer
