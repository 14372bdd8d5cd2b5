#!/bin/bash
set -eu
install -d -m 700 /srv/partner-keys /root/partners
cat >/usr/local/sbin/enrol-partners <<'END'
#!/bin/sh -e
for key in /srv/partner-keys/*.pub; do
  name=$(basename "$key" .pub)
  id "$name" >/dev/null 2>&1 || useradd -m -s /bin/sh "$name"
  install -d -m 700 -o "$name" -g "$name" "/home/$name/.ssh"
  install -m 600 -o "$name" -g "$name" "$key" "/home/$name/.ssh/authorized_keys"
done
END
chmod 755 /usr/local/sbin/enrol-partners
echo '5 * * * * root /usr/local/sbin/enrol-partners' >/etc/cron.d/enrol-partners
ssh-keygen -q -t ecdsa -N '' -C partner -f /root/partners/key
cp /root/partners/key.pub /srv/partner-keys/acme.pub && /usr/local/sbin/enrol-partners
sftp -q -i /root/partners/key -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error -b - acme@127.0.0.1 <<<pwd
