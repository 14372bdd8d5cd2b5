#!/bin/bash
set -eu
useradd -m -s /bin/sh stats
install -d -m 755 -o www-data -g www-data /var/log/shop
printf '%s\n' 'server.modules += ("mod_accesslog")' 'accesslog.filename = "/var/log/shop/access.log"' >/etc/lighttpd/conf-enabled/10-shop.conf
install -m 644 -o www-data -g www-data /dev/null /var/log/shop/access.log
systemctl enable -q lighttpd && systemctl restart lighttpd
curl -s -o /dev/null --retry 3 --retry-all-errors http://127.0.0.1/
# lighttpd writes its buffered lines when it stops.
systemctl restart lighttpd
cat >/usr/local/bin/count-visits <<'END'
#!/bin/sh
exec goaccess /var/log/shop/access.log --no-progress --log-format='%h %^ %e [%d:%t %^] "%r" %s %b "%R" "%u"' \
  --date-format=%d/%b/%Y --time-format=%T -o /home/stats/visits.json
END
chmod 755 /usr/local/bin/count-visits
echo '10 * * * * stats /usr/local/bin/count-visits' >/etc/cron.d/count-visits
runuser -u stats -- /usr/local/bin/count-visits
