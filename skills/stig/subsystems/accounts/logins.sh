#!/bin/bash
# Prints who has logged in by SSH in the last five weeks, from where and how, with the seconds since the last time and
# between the last two. Then who has had a terminal, who has typed a directory password, and who has run sudo with no terminal.
source ../../host/platform/client.sh
exec 2>/dev/null
echo "== client"
ssh_client
echo '== logins'
wanted='Accepted |authentication success| : PWD='
said=$({
  # These have no time that can be relied on, and reach further back than a journal that is kept in memory.
  find /var/log/{auth.log,secure}* -mtime -35 -exec timeout 40 zgrep -ahE "$wanted" {} + | sed 's/^/0 /'
  timeout 80 journalctl -q -o short-unix -n 300000 --since=-35d SYSLOG_FACILITY=4 SYSLOG_FACILITY=10 | grep -aE "$wanted"
} | tail -n 200000)
sed -nE 's/^([0-9]+)\S* .*sshd[a-z-]*\[[0-9]+\]: Accepted ([a-z-]+)\S* for (\S+) from ([0-9a-f.:]+).*/\1 \2 \3 \4/p' <<<"$said" |
  awk -v now="$(date +%s)" '{ key = $2 " " $3 " " $4; if ($1 > last[key] + 5) before[key] = last[key]; last[key] = $1 }
    END { for (key in last) print key, now - last[key], before[key] ? last[key] - before[key] : 0 }' | sort -nk 4 | head -n 500
echo '== terminals'
last -wn 5000 | awk '$2 ~ /^(pts|tty|:)/ && !seen[$1]++ { print $1 }'
echo '== passwords'
sed -nE 's/.*:auth\): authentication success.* user=(\S+).*/\1/p' <<<"$said" | sort -u
echo '== sudo'
sed -nE 's/.* sudo(\[[0-9]+\])?: +(\S+) : PWD=.*/\2/p' <<<"$said" | sort -u
echo '== end'
