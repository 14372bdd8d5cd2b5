#!/bin/bash
set -eu
useradd -m -s /bin/bash noor
useradd -m -s /bin/bash paul && chpasswd -c SHA512 <<<'paul:Local-Horse-52-Staple'
install -m 600 <(echo "noor:$(openssl passwd -6 Right-Horse-41-Staple)") /etc/site.passwd
sed -i '/^auth.*pam_unix\.so/ { s/success=1/success=2/; a auth\t[success=1 default=ignore]\tpam_pwdfile.so pwdfile=/etc/site.passwd nodelay
}' /etc/pam.d/common-auth
printf '%s\n' 'Match User noor,paul' 'PasswordAuthentication yes' >>/etc/ssh/sshd_config
systemctl restart ssh
sshpass -p Right-Horse-41-Staple ssh -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error noor@127.0.0.1 true
