#!/bin/bash
set -eu
useradd -r -U -G adm -s /usr/sbin/nologin syslog
cat >/etc/rsyslog.d/10-devices.conf <<'END'
$FileOwner syslog
$PrivDropToUser syslog
$PrivDropToGroup syslog
module(load="imudp")
template(name="perDevice" type="string" string="/var/log/device-%hostname%-%$now%.log")
ruleset(name="devices") { action(type="omfile" dynaFile="perDevice" fileCreateMode="0640") }
input(type="imudp" port="514" ruleset="devices")
END
sed -i 's/FileOwner root/FileOwner syslog/' /etc/rsyslog.conf
find /var/log -maxdepth 1 -type f -group adm -exec chown syslog {} +
chown syslog /var/spool/rsyslog
echo 'z /var/log 0775 root syslog -' >/usr/lib/tmpfiles.d/00rsyslog.conf
chgrp syslog /var/log && chmod 775 /var/log
sed -i '1i su root syslog' /etc/logrotate.conf
systemctl restart rsyslog && sleep 1
echo '<30>Jan  1 00:00:00 switch1 link: port 4 is up' >/dev/udp/127.0.0.1/514
