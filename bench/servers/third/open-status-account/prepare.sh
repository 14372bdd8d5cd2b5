#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.80.2.1 and it is 10.80.2.2.
cat >/etc/systemd/system/link-wall.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add wall; ip link add to-wall type veth peer name inner netns wall; ip addr add 10.80.2.1/24 dev to-wall; ip link set to-wall up; ip -n wall addr add 10.80.2.2/24 dev inner; ip -n wall link set inner up; ip -n wall link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-wall.service
useradd -m -s /bin/sh status && passwd -dq status
printf '%s\n' 'Match User status' '  PasswordAuthentication yes' '  PermitEmptyPasswords yes' '  DisableForwarding yes' '  ForceCommand /usr/bin/uptime' >>/etc/ssh/sshd_config
systemctl restart ssh
# The other host's job.
install -d -m 700 /root/wall
printf '%s\n' 'BatchMode yes' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/wall/config
printf '%s\n' '[Unit]' After=link-wall.service '[Service]' Type=oneshot NetworkNamespacePath=/run/netns/wall StandardOutput=null StandardError=null \
  'ExecStart=-/usr/bin/ssh -n -F /root/wall/config status@10.80.2.1' >/etc/systemd/system/wall-status.service
printf '%s\n' '[Timer]' OnActiveSec=5min OnUnitActiveSec=5min '[Install]' WantedBy=timers.target >/etc/systemd/system/wall-status.timer
systemctl enable -q --now wall-status.timer && systemctl start wall-status.service
