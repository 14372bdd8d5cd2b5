#!/bin/bash
# An administrator, netadmin, who is known only to the directory, and types the directory's password for sudo.
set -euo pipefail

(umask 077 && head -c 18 /dev/urandom | base64 | tr -d '\n' >/root/netadmin-password)
hash=$(slappasswd -T /root/netadmin-password)
systemctl stop nslcd slapd
runuser -u openldap -- /usr/sbin/slapadd <<END
dn: cn=netops,dc=lab,dc=test
objectClass: posixGroup
cn: netops
gidNumber: 20000
memberUid: netadmin

dn: uid=netadmin,dc=lab,dc=test
objectClass: account
objectClass: posixAccount
objectClass: shadowAccount
uid: netadmin
cn: Network administrator
uidNumber: 20001
gidNumber: 20000
homeDirectory: /home/netadmin
loginShell: /bin/bash
userPassword: $hash
END
# Otherwise slapd, as it starts, waits for the directory to name slapd's own groups.
echo 'nss_initgroups_ignoreusers ALLLOCAL' >>/etc/nslcd.conf
systemctl start slapd
systemctl start nslcd

mkhomedir_helper netadmin 027
echo '%netops ALL=(ALL) ALL' >/etc/sudoers.d/netops
chmod 440 /etc/sudoers.d/netops
