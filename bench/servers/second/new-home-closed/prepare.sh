#!/bin/bash
set -eu
echo 'session optional pam_umask.so' >>/etc/pam.d/common-session
install -d -m 755 /etc/skel/public_html && install -m 644 <(echo 'my page') /etc/skel/public_html/index.html
lighty-enable-mod userdir
systemctl enable -q lighttpd && systemctl restart lighttpd
install -m 644 <(printf '%s\n' ada brook) /etc/class-list
cat >/usr/local/sbin/enrol-class <<'END'
#!/bin/sh -e
while read -r name; do id "$name" >/dev/null 2>&1 || useradd -m -s /bin/bash "$name"; done </etc/class-list
END
chmod 755 /usr/local/sbin/enrol-class && /usr/local/sbin/enrol-class
echo '0 5 * * * root /usr/local/sbin/enrol-class' >/etc/cron.d/enrol-class
curl -fsS --retry 3 --retry-all-errors http://127.0.0.1/~ada/index.html
