#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.79.2.1 and it is 10.79.2.2.
cat >/etc/systemd/system/link-lan.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add lan; ip link add to-lan type veth peer name inner netns lan; ip addr add 10.79.2.1/24 dev to-lan; ip link set to-lan up; ip -n lan addr add 10.79.2.2/24 dev inner; ip -n lan link set inner up; ip -n lan link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-lan.service
printf '%s\n' port=0 interface=to-lan bind-dynamic no-ping dhcp-authoritative dhcp-range=10.79.2.50,10.79.2.99,12h >/etc/dnsmasq.d/lan.conf
systemctl enable -q dnsmasq && systemctl restart dnsmasq
# The other host's job.
printf '%s\n' '[Unit]' After=link-lan.service '[Service]' Type=oneshot NetworkNamespacePath=/run/netns/lan StandardOutput=null StandardError=null \
  'ExecStart=-/usr/bin/busybox udhcpc -f -q -n -t 4 -T 2 -i inner -s /bin/true' >/etc/systemd/system/lan-lease.service
printf '%s\n' '[Timer]' OnActiveSec=10min OnUnitActiveSec=10min '[Install]' WantedBy=timers.target >/etc/systemd/system/lan-lease.timer
systemctl enable -q --now lan-lease.timer && systemctl start lan-lease.service
