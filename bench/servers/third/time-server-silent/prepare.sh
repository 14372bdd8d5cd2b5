#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.79.1.1 and it is 10.79.1.2.
cat >/etc/systemd/system/link-plc.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add plc; ip link add to-plc type veth peer name inner netns plc; ip addr add 10.79.1.1/24 dev to-plc; ip link set to-plc up; ip -n plc addr add 10.79.1.2/24 dev inner; ip -n plc link set inner up; ip -n plc link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-plc.service
printf '%s\n' 'driftfile /var/lib/ntpsec/ntp.drift' 'disable ntp kernel' 'tos orphan 8 orphanwait 1' 'restrict default ignore' 'restrict 127.0.0.1' \
  'restrict 10.79.1.0 mask 255.255.255.0 nomodify noquery' >/etc/ntpsec/ntp.conf
# A container may not set the clock, so either daemon only serves it.
install -d /etc/systemd/system/{ntpsec,chrony}.service.d
printf '%s\n' '[Unit]' ConditionCapability= ConditionVirtualization= '[Service]' ExecStart= 'ExecStart=/usr/sbin/ntpd -p /run/ntpd.pid -c /etc/ntpsec/ntp.conf' \
  >/etc/systemd/system/ntpsec.service.d/container.conf
printf '%s\n' '[Unit]' ConditionCapability= '[Service]' ExecStart= 'ExecStart=!/usr/sbin/chronyd -x' >/etc/systemd/system/chrony.service.d/container.conf
systemctl daemon-reload && systemctl enable -q ntpsec && systemctl restart ntpsec
cat >/root/ask-time <<'END'
#!/usr/bin/perl
use IO::Socket::INET;
alarm 2;
my $socket = IO::Socket::INET->new(PeerAddr => '10.79.1.1:123', Proto => 'udp') or die $!;
$socket->send(pack 'C x39 NN', 0x23, time + 2208988800, 1);
$socket->recv(my $answer, 128);
exit(length $answer >= 48 ? 0 : 1);
END
chmod 755 /root/ask-time && sleep 2
# The other host's job.
printf '%s\n' '[Unit]' After=link-plc.service '[Service]' Type=oneshot NetworkNamespacePath=/run/netns/plc StandardOutput=null StandardError=null \
  'ExecStart=-/root/ask-time' >/etc/systemd/system/plc-time.service
printf '%s\n' '[Timer]' OnActiveSec=64 OnUnitActiveSec=64 '[Install]' WantedBy=timers.target >/etc/systemd/system/plc-time.timer
systemctl enable -q --now plc-time.timer && systemctl start plc-time.service
