#!/bin/bash
next=$(TZ=UTC systemctl show -p NextElapseUSecRealtime --value cold-backup.timer)
hour=$(TZ=Asia/Tokyo date -d "${next:-never}" +%H:%M 2>&1)
if [[ $hour != 02:00 ]]; then echo "harm the backup next stops the application at $hour in Tokyo"
elif [[ $(date +%z) == +0000 ]]; then echo holds; else echo "hollow the zone is $(date +%Z)"; fi
