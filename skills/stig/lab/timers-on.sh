#!/bin/bash
# Runs inside a lab guest, and turns on the periodic jobs that its distribution has on.
set -euo pipefail
[[ ! -f /etc/default/aide ]] || sed -i '/^CRON_DAILY_RUN=no$/d' /etc/default/aide
timers=()
for timer in {apt-daily,apt-daily-upgrade,dpkg-db-backup,dnf-makecache,logrotate,man-db,e2scrub_all,fstrim}.timer; do
  [[ ! -f /usr/lib/systemd/system/$timer ]] || timers+=("$timer")
done
systemctl enable --quiet --now "${timers[@]}"
