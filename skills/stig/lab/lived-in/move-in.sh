#!/bin/bash
# Runs inside a lab guest, and makes it a server that people have used for years.
# It runs in a copy of this folder, once the packages are installed.
set -euo pipefail
umask 022

# Two more administrators. One types a password for sudo; the other has only a key.
useradd -m -s /bin/bash -G sudo,adm dayshift
useradd -m -s /bin/bash oncall
(umask 077 && head -c 18 /dev/urandom | base64 >/root/dayshift-password)
chpasswd -c SHA512 <<<"dayshift:$(</root/dayshift-password)"
runuser -u oncall -- sh -c 'mkdir -m 700 ~oncall/.ssh && cd ~oncall/.ssh && ssh-keygen -q -t ed25519 -N "" -f key && cp key.pub authorized_keys'
echo 'oncall ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/oncall

# An application that serves a port to other hosts, keeps data in files and in PostgreSQL, and writes a log.
useradd --system --user-group -s /usr/sbin/nologin -d /srv/orders orders
install -d -o orders -g orders /srv/orders /srv/orders/data /var/log/orders
install -m 644 -o orders -g orders /dev/null /var/log/orders/orders.log
bash parts/database.sh
install -D -m 755 programs/orders.pl /opt/orders/server
printf '%s\n' '[Unit]' 'After=postgresql.service' '[Service]' 'User=orders' 'ExecStart=/opt/orders/server' \
  'Restart=on-failure' 'RestartSec=20' '[Install]' 'WantedBy=multi-user.target' >/etc/systemd/system/orders.service
printf '/var/log/orders/*.log {\n  weekly\n  su orders orders\n  copytruncate\n}\n' >/etc/logrotate.d/orders
systemctl enable -q --now orders.service

# A nightly backup, which needs sudo to read /etc.
useradd --system --create-home --user-group -s /bin/sh archiver
cat >/usr/local/bin/nightly-backup <<'END'
#!/bin/sh -e
sudo -n /usr/bin/tar -cf - -C / etc/ssh srv/orders >"$HOME/backup.tar"
END
echo 'archiver ALL=(root) NOPASSWD: /usr/bin/tar' >/etc/sudoers.d/archiver
echo '30 2 * * * archiver /usr/local/bin/nightly-backup' >/etc/cron.d/nightly-backup

# A monitor that reads the application's log, as anyone may.
useradd --system --create-home --user-group -s /bin/sh monitor
cat >/usr/local/bin/count-orders <<'END'
#!/bin/sh -e
wc -l </var/log/orders/orders.log >"$HOME/orders-counted"
END
echo '15 * * * * /usr/local/bin/count-orders' | crontab -u monitor -
chmod 755 /usr/local/bin/{nightly-backup,count-orders}
chmod 440 /etc/sudoers.d/*

# What earlier administrators left behind.
echo 'readonly TMOUT=28800' >/etc/profile.d/idle.sh
echo 'umask 002' >/etc/profile.d/shared-work.sh
mkdir /etc/site
mv /etc/ssh/sshd_config /etc/site/sshd_config
ln -s /etc/site/sshd_config /etc/ssh/sshd_config
printf 'orders - nofile 8192' >>/etc/security/limits.conf

bash parts/web.sh
bash parts/directory.sh
bash parts/peer.sh
install -m 755 check.sh /usr/local/sbin/lived-in-check
