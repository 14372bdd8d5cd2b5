#!/bin/bash
set -eu
sed -i 's/^UsePAM yes/UsePAM no/' /etc/ssh/sshd_config && systemctl reload ssh
useradd -m -s /bin/sh -p '' offsite
install -d -m 700 /root/offsite && ssh-keygen -q -t ecdsa -N '' -C offsite -f /root/offsite/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User offsite' 'IdentityFile /root/offsite/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/offsite/config
install -d -m 700 -o offsite -g offsite /home/offsite/.ssh
install -m 600 -o offsite -g offsite /root/offsite/key.pub /home/offsite/.ssh/authorized_keys
install -d -m 755 /srv/share && install -m 644 <(echo minutes) /srv/share/notes
echo '15 * * * * root rsync -a -e "ssh -F /root/offsite/config" server:/srv/share/ /root/offsite/copy/' >/etc/cron.d/offsite
rsync -a -e 'ssh -F /root/offsite/config' server:/srv/share/ /root/offsite/copy/
