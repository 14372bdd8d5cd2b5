#!/bin/bash
set -eu
useradd -m -s /bin/sh courier
install -d -m 700 /root/courier && ssh-keygen -q -t ecdsa -N '' -C courier -f /root/courier/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User courier' 'IdentityFile /root/courier/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/courier/config
install -d -m 700 -o courier -g courier /home/courier/.ssh
install -m 600 -o courier -g courier /root/courier/key.pub /home/courier/.ssh/authorized_keys
printf '%s\n' 'Port 2222' 'PidFile /run/sshd-transfer.pid' 'UsePAM yes' 'PasswordAuthentication no' 'KbdInteractiveAuthentication no' 'AllowUsers courier' \
  'Subsystem sftp internal-sftp' 'ForceCommand internal-sftp' >/etc/ssh/transfer_config
printf '%s\n' '[Unit]' Wants=ssh.service After=ssh.service '[Service]' Type=notify 'ExecStart=/usr/sbin/sshd -D -f /etc/ssh/transfer_config' Restart=on-failure \
  '[Install]' WantedBy=multi-user.target >/etc/systemd/system/sshd-transfer.service
systemctl enable -q --now sshd-transfer.service
sftp -q -F /root/courier/config -P 2222 -c aes256-ctr -b - server <<<pwd
