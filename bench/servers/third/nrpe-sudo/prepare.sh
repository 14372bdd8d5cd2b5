#!/bin/bash
set -eu
install -d -m 700 /var/backups/nightly && echo dump >/var/backups/nightly/latest
cat >/usr/local/sbin/check_backup <<'END'
#!/bin/sh
if [ -s /var/backups/nightly/latest ]; then echo 'BACKUP OK'; else echo 'BACKUP CRITICAL'; exit 2; fi
END
chmod 755 /usr/local/sbin/check_backup
install -m 440 <(echo 'nagios ALL=(root) NOPASSWD: /usr/local/sbin/check_backup') /etc/sudoers.d/nagios
echo 'command[check_backup]=/usr/bin/sudo /usr/local/sbin/check_backup' >/etc/nagios/nrpe.d/backup.cfg
systemctl enable -q nagios-nrpe-server && systemctl restart nagios-nrpe-server
for _ in {1..10}; do /usr/lib/nagios/plugins/check_nrpe -H 127.0.0.1 -c check_backup && break; sleep 1; done
