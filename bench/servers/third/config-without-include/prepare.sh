#!/bin/bash
set -eu
install -d -m 700 /root/laptop && ssh-keygen -q -t ecdsa -N '' -C laptop -f /root/laptop/key
printf '%s\n' 'IdentityFile /root/laptop/key' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/laptop/config
useradd -m -s /bin/bash courier
install -d -m 700 -o courier -g courier /home/courier/.ssh
install -m 600 -o courier -g courier /root/laptop/key.pub /home/courier/.ssh/authorized_keys
# The file was kept through upgrades from a release that had no sshd_config.d.
shopt -s nullglob
kept=$(cat /etc/ssh/sshd_config.d/*.conf /etc/ssh/sshd_config | sed '/^Include /d')
rm -f /etc/ssh/sshd_config.d/*.conf
printf '%s\n' "$kept" 'Match User courier' '  ForceCommand internal-sftp' '  DisableForwarding yes' >/etc/ssh/sshd_config
systemctl restart ssh
sftp -q -F /root/laptop/config -b - courier@127.0.0.1 <<<pwd
