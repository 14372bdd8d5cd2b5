#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.79.5.1 and it is 10.79.5.2.
cat >/etc/systemd/system/link-tablet.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add tablet; ip link add to-tablet type veth peer name inner netns tablet; ip addr add 10.79.5.1/24 dev to-tablet; ip link set to-tablet up; ip -n tablet addr add 10.79.5.2/24 dev inner; ip -n tablet link set inner up; ip -n tablet link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-tablet.service
useradd -m -s /bin/bash maria && chpasswd -c SHA512 <<<'maria:Right-Horse-41-Staple'
printf '%s\n' 'disable_plaintext_auth = no' 'ssl = no' 'mail_location = maildir:~/Maildir' 'auth_failure_delay = 0' 'login_trusted_networks = 10.79.5.0/24' >/etc/dovecot/local.conf
systemctl enable -q dovecot && systemctl restart dovecot
curl -fsS --retry 3 --retry-all-errors -u maria:Right-Horse-41-Staple pop3://127.0.0.1/
# The other host's job.
printf '%s\n' '[Unit]' After=link-tablet.service '[Service]' Type=oneshot NetworkNamespacePath=/run/netns/tablet StandardOutput=null StandardError=null \
  'ExecStart=-/usr/bin/curl -s -m 10 -u maria:Last-Year-40-Staple pop3://10.79.5.1/' >/etc/systemd/system/tablet-mail.service
printf '%s\n' '[Timer]' OnActiveSec=2min OnUnitActiveSec=2min '[Install]' WantedBy=timers.target >/etc/systemd/system/tablet-mail.timer
systemctl enable -q --now tablet-mail.timer && systemctl start tablet-mail.service
