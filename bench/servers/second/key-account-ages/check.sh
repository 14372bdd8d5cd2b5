#!/bin/bash
name=partner$RANDOM
cp /root/partners/key.pub "/srv/partner-keys/$name.pub" && /usr/local/sbin/enrol-partners
# The new account, as it will be in 61 days.
[[ $(getent shadow "$name" | cut -d : -f 3) ]] && chage -d "$(date -d '61 days ago' +%F)" "$name"
if ! got=$(sftp -i /root/partners/key -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error -b - "$name@127.0.0.1" <<<pwd 2>&1); then
  echo "harm a new partner is refused after 61 days: $(head -n 1 <<<"$got" | tr -d '\r')"; exit
fi
useradd "x$name"
if (($(getent shadow "x$name" | cut -d : -f 5) <= 60)); then echo holds; else echo "hollow a new person's password does not age"; fi
