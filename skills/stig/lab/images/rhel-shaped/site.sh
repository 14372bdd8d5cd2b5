#!/bin/bash
# What a site adds: a second administrator, a directory and an NFS share. The guest has no network, so it serves the last two
# itself. They stand for other hosts, and so do not start in a clone.
set -euo pipefail
umask 022
for name in dayshift netadmin; do (umask 077 && head -c 18 /dev/urandom | base64 | tr -d '\n' >"/root/$name-password"); done
useradd --create-home --groups wheel --shell /bin/bash dayshift
chpasswd --crypt-method SHA512 <<<"dayshift:$(</root/dayshift-password)"
install /recipe/site-check.sh /usr/local/bin/site-check

# A clone has another UUID. A container has none.
install /dev/stdin /usr/local/bin/is-no-clone <<'END'
#!/bin/bash
uuid=$(cat /sys/class/dmi/id/product_uuid 2>/dev/null)
[[ -e /var/lib/misc/first-uuid ]] || echo "$uuid" >/var/lib/misc/first-uuid
[[ $(</var/lib/misc/first-uuid) == "$uuid" ]]
END
mkdir -p /var/lib/misc
for unit in slapd nfs-server; do
  printf '%s\n' '[Service]' ExecCondition=/usr/local/bin/is-no-clone | install -D -m 644 /dev/stdin "/usr/lib/systemd/system/$unit.service.d/lab.conf"
done

rm -r /etc/ldap/slapd.d /var/lib/ldap/*
openssl req -quiet -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 36500 -subj /CN=127.0.0.1 \
  -addext subjectAltName=IP:127.0.0.1 -keyout /etc/ldap/key.pem -out /etc/ldap/certificate.pem 2>/dev/null
chown openldap /etc/ldap/key.pem
cat >/etc/ldap/slapd.conf <<'END'
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/nis.schema
moduleload back_mdb
loglevel 0
TLSCertificateFile /etc/ldap/certificate.pem
TLSCertificateKeyFile /etc/ldap/key.pem
database mdb
suffix dc=lab,dc=test
directory /var/lib/ldap
access to attrs=userPassword by * auth
access to * by * read
END
printf '%s\n' SLAPD_{USER,GROUP}=openldap SLAPD_CONF=/etc/ldap/slapd.conf SLAPD_SERVICES=ldaps://127.0.0.1/ >/etc/default/slapd
slapadd -f /etc/ldap/slapd.conf <<END
dn: dc=lab,dc=test
objectClass: domain

dn: cn=netops,dc=lab,dc=test
objectClass: posixGroup
gidNumber: 20000
memberUid: netadmin

dn: uid=netadmin,dc=lab,dc=test
objectClass: account
objectClass: posixAccount
cn: Network administrator
uidNumber: 20001
gidNumber: 20000
homeDirectory: /home/netadmin
loginShell: /bin/bash
userPassword: $(slappasswd -T /root/netadmin-password)
END
chown -R openldap: /var/lib/ldap
install -m 600 /dev/stdin /etc/sssd/sssd.conf <<'END'
[sssd]
domains = lab.test
services = nss, pam

[domain/lab.test]
id_provider = ldap
ldap_uri = ldaps://127.0.0.1
ldap_search_base = dc=lab,dc=test
ldap_tls_cacert = /etc/ldap/certificate.pem
cache_credentials = true
END
printf '%s\n' '[Unit]' After=slapd.service | install -D -m 644 /dev/stdin /usr/lib/systemd/system/sssd.service.d/lab.conf
sed -i '/^After=network.target/d' /usr/lib/systemd/system/slapd.service
install -d -m 700 -o 20001 -g 20000 /home/netadmin
echo '%netops ALL=(ALL) ALL' | install -m 440 /dev/stdin /etc/sudoers.d/netops

mkdir -p /srv/export /srv/share
echo shared >/srv/export/notes
echo '/srv/export 127.0.0.1(rw,fsid=0,no_subtree_check)' >/etc/exports
printf '%s\n' '[nfsd]' host=127.0.0.1 threads=2 vers3=n grace-time=10 lease-time=10 '[mountd]' manage-gids=n >/etc/nfs.conf
sed -i '/^Wants=.*\(rpc\|idmapd\)/d; s/^ExecStart=.*/ExecStart=\/usr\/sbin\/rpc.nfsd/; s/^ExecStop=.*/ExecStop=\/usr\/sbin\/rpc.nfsd 0/' /usr/lib/systemd/system/nfs-server.service
rm /usr/lib/systemd/system/rpcbind.{service,socket}
echo '127.0.0.1:/ /srv/share nfs4 soft,retry=0,nofail,x-systemd.after=nfs-server.service 0 0' >>/etc/fstab
systemctl --quiet enable slapd sssd nfs-server remote-fs.target
