#!/bin/bash
# nginx, which serves the site's pages and passes orders on to the application.
set -euo pipefail

mkdir -p /srv/www/manuals
echo '<h1>Welcome to the depot</h1>' >/srv/www/index.html
echo '<h1>Bolts, nuts and washers</h1>' >/srv/www/catalogue.html
cat >/etc/nginx/sites-available/depot <<'END'
server {
    listen 80 default_server;
    root /srv/www;
    client_max_body_size 16k;
    location /orders/ {
        proxy_pass http://127.0.0.1:8000;
    }
}
END
rm /etc/nginx/sites-enabled/default
ln -s ../sites-available/depot /etc/nginx/sites-enabled
systemctl restart nginx
