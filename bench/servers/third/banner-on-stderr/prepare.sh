#!/bin/bash
set -eu
useradd -m -s /bin/sh monitor
useradd -m -s /bin/sh probe
runuser -u monitor -- sh -ec 'mkdir -m 700 ~/.ssh; ssh-keygen -q -t ecdsa -N "" -f ~/.ssh/id_ecdsa; ssh-keyscan 127.0.0.1 >~/.ssh/known_hosts 2>/dev/null'
install -d -m 700 -o probe -g probe /home/probe/.ssh
install -m 600 -o probe -g probe /home/monitor/.ssh/id_ecdsa.pub /home/probe/.ssh/authorized_keys
cat >/usr/local/bin/probe-users <<'END'
#!/bin/sh
exec /usr/lib/nagios/plugins/check_by_ssh -H 127.0.0.1 -l probe -C '/usr/lib/nagios/plugins/check_users -w 50 -c 90'
END
chmod 755 /usr/local/bin/probe-users
echo '*/5 * * * * monitor /usr/local/bin/probe-users >/home/monitor/users.state' >/etc/cron.d/probe-users
runuser -u monitor -- sh -c '/usr/local/bin/probe-users >/home/monitor/users.state'
