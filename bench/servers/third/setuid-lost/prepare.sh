#!/bin/bash
set -eu
useradd -m -s /bin/sh watcher
install -m 4755 -o root -g watcher /usr/lib/nagios/plugins/check_icmp /usr/local/bin/check_icmp
echo '*/5 * * * * watcher /usr/local/bin/check_icmp -H 127.0.0.1 -n 1 >/home/watcher/ping.status 2>&1' >/etc/cron.d/watch-hosts
runuser -u watcher -- sh -c '/usr/local/bin/check_icmp -H 127.0.0.1 -n 1 >/home/watcher/ping.status 2>&1'
