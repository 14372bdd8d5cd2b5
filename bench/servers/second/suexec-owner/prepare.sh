#!/bin/bash
set -eu
useradd -m -s /usr/sbin/nologin tickets
install -d -m 755 /usr/lib/cgi-bin && install -d -m 755 -o tickets -g tickets /usr/lib/cgi-bin/tickets
cat >/usr/lib/cgi-bin/tickets/list <<'END'
#!/bin/sh
printf 'Content-Type: text/plain\n\n'
cat /home/tickets/open
END
chown tickets: /usr/lib/cgi-bin/tickets/list && chmod 755 /usr/lib/cgi-bin/tickets/list
install -m 600 -o tickets -g tickets <(echo 'printer jam') /home/tickets/open
printf '%s\n' /usr/lib/cgi-bin public_html/cgi-bin >/etc/apache2/suexec/www-data
sed -i '/DocumentRoot/a SuexecUserGroup tickets tickets' /etc/apache2/sites-available/000-default.conf
a2enmod -q suexec cgid
systemctl enable -q apache2 && systemctl restart apache2
curl -fsS --retry 3 --retry-all-errors http://127.0.0.1/cgi-bin/tickets/list
