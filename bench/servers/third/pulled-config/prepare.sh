#!/bin/bash
set -eu
git init -q -b main /srv/site-config
install -D -m 644 /etc/login.defs /srv/site-config/etc/login.defs
echo 'This server is managed from site-config.' >/srv/site-config/etc/motd
git -C /srv/site-config add . && git -C /srv/site-config -c user.name=ops -c user.email=ops@example.org commit -qm 'Manage the base files'
git clone -q /srv/site-config /var/lib/site-config
cat >/usr/local/sbin/pull-config <<'END'
#!/bin/sh -e
cd /var/lib/site-config
git fetch -q && git reset -q --hard origin/main
rsync -rc etc/ /etc/
END
chmod 755 /usr/local/sbin/pull-config
echo '25 * * * * root /usr/local/sbin/pull-config' >/etc/cron.d/pull-config
/usr/local/sbin/pull-config
