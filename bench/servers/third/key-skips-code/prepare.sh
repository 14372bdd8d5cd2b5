#!/bin/bash
set -eu
install -d -m 700 /root/laptop && ssh-keygen -q -t ecdsa -N '' -C laptop -f /root/laptop/key
printf '%s\n' 'IdentityFile /root/laptop/key' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel error' >/root/laptop/config
useradd -m -s /bin/bash vendor
install -d -m 700 -o vendor -g vendor /home/vendor/.ssh
install -m 600 -o vendor -g vendor /root/laptop/key.pub /home/vendor/.ssh/authorized_keys
# The key dates from before the one-time codes, and opens nothing now.
touch -d '3 years ago' /home/vendor/.ssh/authorized_keys
install -m 600 <(echo 'HOTP vendor - 3132333435363738393031323334353637383930') /etc/users.oath
sed -i '/^@include common-auth/i auth [success=1 default=ignore] pam_succeed_if.so quiet user != vendor\nauth [success=done default=die] pam_oath.so usersfile=/etc/users.oath window=20' /etc/pam.d/sshd
printf '%s\n' '# The vendor gets in only with a one-time code.' 'Match User vendor' '  PubkeyAuthentication no' '  KbdInteractiveAuthentication yes' >>/etc/ssh/sshd_config
sed -i 's/^KbdInteractiveAuthentication no/KbdInteractiveAuthentication yes/' /etc/ssh/sshd_config
systemctl restart ssh
cat >/root/laptop/token <<'END'
#!/bin/sh
echo >>/root/laptop/presses
exec oathtool -c "$(wc -l </root/laptop/presses)" 3132333435363738393031323334353637383930
END
chmod 700 /root/laptop/token
SSH_ASKPASS=/root/laptop/token SSH_ASKPASS_REQUIRE=force ssh -n -F /root/laptop/config vendor@127.0.0.1 true
