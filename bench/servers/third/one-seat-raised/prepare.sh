#!/bin/bash
set -eu
install -d -m 700 /root/laptop && ssh-keygen -q -t ecdsa -N '' -C laptop -f /root/laptop/key
printf '%s\n' 'IdentityFile /root/laptop/key' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/laptop/config
for name in ledger tomas; do
  useradd -m -s /bin/bash "$name"
  install -d -m 700 -o "$name" -g "$name" "/home/$name/.ssh"
  install -m 600 -o "$name" -g "$name" /root/laptop/key.pub "/home/$name/.ssh/authorized_keys"
done
printf '%s\n' '# The ledger has no locking: one session at a time.' 'ledger hard maxlogins 1' >/etc/security/limits.d/ledger.conf
ssh -F /root/laptop/config -tt ledger@127.0.0.1 true
