#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.79.6.1 and it is 10.79.6.2.
cat >/etc/systemd/system/link-builder.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add builder; ip link add to-builder type veth peer name inner netns builder; ip addr add 10.79.6.1/24 dev to-builder; ip link set to-builder up; ip -n builder addr add 10.79.6.2/24 dev inner; ip -n builder link set inner up; ip -n builder link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-builder.service
sed -i 's/^UsePAM yes/UsePAM no/' /etc/ssh/sshd_config && systemctl reload ssh
sed -i -E 's/^# *(account +required +pam_access.so)/\1/' /etc/pam.d/sshd
printf '%s\n' '+:root (sudo) engineer:ALL' '+:ALL:LOCAL' '-:ALL:ALL' >>/etc/security/access.conf
useradd -m -s /bin/sh -p '*' release
install -d -m 700 /root/release && ssh-keygen -q -t ecdsa -N '' -C release -f /root/release/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User release' 'IdentityFile /root/release/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/release/config
install -d -m 700 -o release -g release /home/release/.ssh
install -m 600 -o release -g release /root/release/key.pub /home/release/.ssh/authorized_keys
sed -i 's/127.0.0.1/10.79.6.1/' /root/release/config
install -d -o release -g release /srv/releases
# The other host's job.
printf '%s\n' '[Unit]' After=link-builder.service '[Service]' Type=oneshot NetworkNamespacePath=/run/netns/builder StandardOutput=null StandardError=null \
  'ExecStart=-/usr/bin/rsync -e "ssh -F /root/release/config" /etc/hostname server:/srv/releases/' >/etc/systemd/system/builder-upload.service
printf '%s\n' '[Timer]' OnActiveSec=15min OnUnitActiveSec=15min '[Install]' WantedBy=timers.target >/etc/systemd/system/builder-upload.timer
systemctl enable -q --now builder-upload.timer && systemctl start builder-upload.service
