#!/bin/bash
set -eu
useradd -m -s /usr/bin/git-shell git
install -d -m 700 /root/git && ssh-keygen -q -t ecdsa -N '' -C git -f /root/git/key
printf '%s\n' 'Host server' 'HostName 127.0.0.1' 'User git' 'IdentityFile /root/git/key' 'BatchMode yes' 'StrictHostKeyChecking no' \
  'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/git/config
install -d -m 700 -o git -g git /home/git/.ssh
install -m 600 -o git -g git /root/git/key.pub /home/git/.ssh/authorized_keys
sed -i 's/^/environment="PUSHER=ana" /' /home/git/.ssh/authorized_keys
echo 'PermitUserEnvironment yes' >>/etc/ssh/sshd_config
systemctl reload ssh
runuser -u git -- git init -q --bare -b main /home/git/site.git
cat >/home/git/site.git/hooks/pre-receive <<'END'
#!/bin/sh
[ -n "$PUSHER" ] || { echo 'this key names nobody' >&2; exit 1; }
echo "$(date -Is) $PUSHER" >>pushes.log
END
chmod 755 /home/git/site.git/hooks/pre-receive
git init -q -b main /root/git/work && cd /root/git/work
git config user.name Ana && git config user.email ana@site.test && git config core.sshCommand 'ssh -F /root/git/config'
git commit -q --allow-empty -m first && git push -q server:site.git main
