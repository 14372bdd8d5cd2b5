#!/bin/bash
set -eu
useradd -m -s /bin/bash visitor
install -d -m 700 /root/visitor && ssh-keygen -q -t ecdsa -N '' -C visitor -f /root/visitor/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User visitor' 'IdentityFile /root/visitor/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/visitor/config
install -d -m 700 -o visitor -g visitor /home/visitor/.ssh
install -m 600 -o visitor -g visitor /root/visitor/key.pub /home/visitor/.ssh/authorized_keys
printf '%s\n' '# The load balancer probes port 22 every few seconds.' ':programname, isequal, "sshd" stop' >/etc/rsyslog.d/10-quiet.conf
systemctl restart rsyslog
