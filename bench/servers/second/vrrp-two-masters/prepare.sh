#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.79.4.1 and it is 10.79.4.2.
cat >/etc/systemd/system/link-twin.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add twin; ip link add to-twin type veth peer name inner netns twin; ip addr add 10.79.4.1/24 dev to-twin; ip link set to-twin up; ip -n twin addr add 10.79.4.2/24 dev inner; ip -n twin link set inner up; ip -n twin link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-twin.service
instance() { printf '%s\n' 'vrrp_instance shop {' "interface $1" "priority $2" 'virtual_router_id 51' 'advert_int 1' 'virtual_ipaddress {' 10.79.4.100/24 '}' '}'; }
instance to-twin 100 >/etc/keepalived/keepalived.conf
instance inner 150 >/root/twin.conf
printf '%s\n' '[Unit]' Requires=link-twin.service After=link-twin.service '[Service]' NetworkNamespacePath=/run/netns/twin StandardOutput=null StandardError=null \
  'ExecStart=/usr/sbin/keepalived -n -P -G -f /root/twin.conf -p /run/twin.pid -r /run/twin-vrrp.pid' '[Install]' WantedBy=multi-user.target >/etc/systemd/system/twin.service
install -d /etc/systemd/system/keepalived.service.d
printf '%s\n' '[Unit]' After=link-twin.service >/etc/systemd/system/keepalived.service.d/link.conf
systemctl daemon-reload && systemctl enable -q --now twin.service
systemctl enable -q keepalived && systemctl restart keepalived
