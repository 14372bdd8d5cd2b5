#!/bin/bash
set -eu
useradd -m -s /bin/sh partner
useradd -r -U -s /usr/sbin/nologin orders
install -d -m 700 /root/partner && ssh-keygen -q -t ecdsa -N '' -C partner -f /root/partner/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User partner' 'IdentityFile /root/partner/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/partner/config
install -d -m 700 -o partner -g partner /home/partner/.ssh
install -m 600 -o partner -g partner /root/partner/key.pub /home/partner/.ssh/authorized_keys
install -d -m 755 /srv/orders && install -d -m 777 /srv/orders/incoming && install -d -o orders -g orders /srv/orders/taken
cat >/usr/local/bin/take-orders <<'END'
#!/bin/sh -e
for file in /srv/orders/incoming/*.csv; do
  if [ -f "$file" ]; then mv "$file" /srv/orders/taken/; fi
done
END
chmod 755 /usr/local/bin/take-orders
echo '*/10 * * * * orders /usr/local/bin/take-orders' >/etc/cron.d/take-orders
install -m 644 <(echo 'bolts,40') /root/partner/order.csv
sftp -q -F /root/partner/config -b - server <<<'put /root/partner/order.csv /srv/orders/incoming/1.csv'
runuser -u orders -- /usr/local/bin/take-orders
sftp -q -F /root/partner/config -b - server <<<'put /root/partner/order.csv /srv/orders/incoming/2.csv'
