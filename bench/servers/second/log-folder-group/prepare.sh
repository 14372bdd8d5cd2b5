#!/bin/bash
set -eu
groupadd -r syslog
install -d -m 770 -o root -g www-data /var/log/shop
sed -i 's|/var/log/lighttpd/error.log|/var/log/shop/error.log|' /etc/lighttpd/lighttpd.conf
echo 'open for business' >/var/www/html/index.html && chmod 644 /var/www/html/index.html
systemctl enable -q lighttpd && systemctl restart lighttpd
