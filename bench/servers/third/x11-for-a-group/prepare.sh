#!/bin/bash
set -eu
groupadd design
useradd -m -s /bin/bash -G design drafter
install -d -m 700 /root/drafter && ssh-keygen -q -t ecdsa -N '' -C drafter -f /root/drafter/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User drafter' 'IdentityFile /root/drafter/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/drafter/config
install -d -m 700 -o drafter -g drafter /home/drafter/.ssh
install -m 600 -o drafter -g drafter /root/drafter/key.pub /home/drafter/.ssh/authorized_keys
install -d -m 755 /etc/site
printf '%s\n' 'Match Group design' '  X11Forwarding yes' >/etc/site/sshd-groups.conf
echo 'Include /etc/site/sshd-groups.conf' >>/etc/ssh/sshd_config
systemctl reload ssh
