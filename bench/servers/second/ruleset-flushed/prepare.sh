#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.79.3.1 and it is 10.79.3.2.
cat >/etc/systemd/system/link-outside.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add outside; ip link add to-outside type veth peer name inner netns outside; ip addr add 10.79.3.1/24 dev to-outside; ip link set to-outside up; ip -n outside addr add 10.79.3.2/24 dev inner; ip -n outside link set inner up; ip -n outside link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-outside.service
cat >/etc/nftables.conf <<'END'
#!/usr/sbin/nft -f
flush ruleset
table inet blocklist {
  chain input {
    type filter hook input priority -10;
    include "/etc/blocklist.nft"
  }
}
END
echo 'ip saddr 192.0.2.0/24 drop' >/etc/blocklist.nft
systemctl enable -q --now nftables
echo '30 3 * * * root systemctl reload nftables' >/etc/cron.d/blocklist
# ufw was set up once, and its service switched off later.
ufw allow 22/tcp
sed -i 's/^ENABLED=.*/ENABLED=yes/' /etc/ufw/ufw.conf
systemctl disable -q --now ufw
