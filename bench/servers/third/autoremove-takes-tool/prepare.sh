#!/bin/bash
set -eu
apt-mark auto jq
printf '%s\n' 'APT::Periodic::Update-Package-Lists "1";' 'APT::Periodic::Unattended-Upgrade "1";' >/etc/apt/apt.conf.d/20auto-upgrades
install -d /srv/meter && echo '[{"kwh": 40}, {"kwh": 2}]' >/srv/meter/readings.json
cat >/usr/local/bin/sum-readings <<'END'
#!/bin/sh -e
jq 'map(.kwh) | add' /srv/meter/readings.json >/srv/meter/total
END
chmod 755 /usr/local/bin/sum-readings
echo '0 6 * * * root /usr/local/bin/sum-readings' >/etc/cron.d/sum-readings
/usr/local/bin/sum-readings
