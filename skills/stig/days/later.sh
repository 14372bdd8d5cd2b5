#!/bin/bash
# Makes it $1 days later. With "clock" as $2 it sets the clock. Otherwise it makes the accounts that much older, which a
# negative number undoes.
if [[ $2 == clock ]]; then
  # They would all start at once.
  systemctl stop '*.timer' cron.service crond.service 2>/dev/null
  date -s "+$1 days" >/dev/null
else
  aged=$(awk -F : -v OFS=: -v days="$1" '$3 > 1000 { $3 -= days } $8 > 1000 { $8 -= days } 1' /etc/shadow) && echo "$aged" >/etc/shadow
fi
