#!/bin/bash
# Another host, as a network namespace, so that it comes back after a reboot and goes with a clone.
# This server is 192.168.77.1, the peer is 192.168.77.2, and strangers come from 192.168.77.66.
set -euo pipefail

useradd --system --create-home --user-group -s /usr/sbin/nologin -d /var/lib/peer peer
install -D -m 755 programs/link.sh /opt/peer/link
install -m 755 programs/traffic.sh /opt/peer/traffic
install -m 600 -o peer -g peer <(echo "*:*:*:branch:$(</root/branch-password)") ~peer/.pgpass
runuser -u peer -- ssh-keygen -q -t ecdsa -N '' -C peer -f ~peer/key
sed 's/^/192.168.77.1 /' /etc/ssh/ssh_host_*_key.pub >~peer/known_hosts
# With a file of its own, its client keeps the default algorithms, whatever is done to this server's ssh_config.
printf '%s\n' 'HostName 192.168.77.1' 'IdentityFile ~/key' 'UserKnownHostsFile ~/known_hosts' 'BatchMode yes' \
  'ConnectTimeout 60' >~peer/ssh_config

useradd -m -s /bin/sh courier
for user in courier netadmin; do
  install -d -m 700 -o "$user" -g "$(id -g "$user")" "/home/$user/.ssh"
  install -m 600 -o "$user" -g "$(id -g "$user")" ~peer/key.pub "/home/$user/.ssh/authorized_keys"
done
# Each login would otherwise start a user manager, which takes an emulated processor seconds.
loginctl enable-linger courier

cat >/etc/systemd/system/peer-link.service <<'END'
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/opt/peer/link
END
# As with any other host, what goes wrong for it shows here only in the logs of this server's own services.
cat >/etc/systemd/system/peer.service <<'END'
[Unit]
Requires=peer-link.service
After=peer-link.service ssh.service nginx.service postgresql.service slapd.service

[Service]
User=peer
NetworkNamespacePath=/run/netns/peer
ExecStart=/opt/peer/traffic
StandardOutput=null
StandardError=null

[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now peer.service
