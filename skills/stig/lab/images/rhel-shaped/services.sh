#!/bin/bash
# Gives Debian's daemons the unit names, files and habits that they have on RHEL.
set -euo pipefail
units=/usr/lib/systemd/system
rm -rf /etc/init.d/* /etc/rc?.d/* /etc/systemd/system/* $units/{ssh.socket,sshd@.service,sshd-keygen.service,rescue-ssh.target,chrony-*,audit-rules.service}
for names in ssh:sshd cron:crond chrony:chronyd; do
  sed '/^Alias=/d' "$units/${names%:*}.service" >"$units/${names#*:}.service"
  rm "$units/${names%:*}.service"
done
systemctl --quiet set-default multi-user.target

mkdir -p /etc/sysconfig
echo 'OPTIONS=' >/etc/sysconfig/sshd
printf '%s\n' 'Include /etc/ssh/sshd_config.d/*.conf' 'AuthorizedKeysFile .ssh/authorized_keys' \
  'Subsystem sftp /usr/lib/openssh/sftp-server' >/etc/ssh/sshd_config
printf '%s\n' 'Include /etc/crypto-policies/back-ends/opensshserver.config' 'SyslogFacility AUTHPRIV' \
  'KbdInteractiveAuthentication no' 'GSSAPIAuthentication yes' 'UsePAM yes' 'X11Forwarding yes' 'PrintMotd no' \
  >/etc/ssh/sshd_config.d/50-redhat.conf
echo 'Include /etc/crypto-policies/back-ends/openssh.config' >/etc/ssh/ssh_config.d/50-redhat.conf
chmod go= /etc/ssh/sshd_config{,.d,.d/*}

sed -i '/^Requires=audit-rules/d; s/ audit-rules.service//; s/^\[Unit\]/&\nRefuseManualStop=yes/
  s#^ExecStart=.*#&\nExecStartPost=-/sbin/augenrules --load#' $units/auditd.service
sed -i 's/^log_group.*/log_group = root/' /etc/audit/auditd.conf
install -d -m 700 -g root /var/log/audit
install /recipe/stand-ins/service.sh /usr/sbin/service

# It would relabel the disk, and boot once more, whenever a fix asks for that.
rm /usr/lib/systemd/system-generators/selinux-autorelabel*
# RHEL 9 has none of these, and each costs seconds of an emulated boot.
rm /usr/lib/systemd/system-generators/systemd-{ssh,sysv,tpm2,gpt-auto,hibernate-resume,integritysetup,veritysetup}-generator
mkdir -p /usr/libexec/{dbus-1,openssh}
mv /usr/lib/openssh/ssh-keysign /usr/libexec/openssh
mv /usr/lib/dbus-1.0/dbus-daemon-launch-helper /usr/libexec/dbus-1
sed -i 's#/usr/lib/dbus-1.0/#/usr/libexec/dbus-1/#' /usr/share/dbus-1/system.conf

rm -rf /etc/chrony/* /etc/{dhcp,ppp,network}
printf '%s\n' 'pool pool.lab.test iburst' 'driftfile /var/lib/chrony/drift' 'makestep 1.0 3' 'rtcsync' >/etc/chrony.conf
# Debian's chronyd has this path built in.
ln -s ../chrony.conf /etc/chrony/chrony.conf
rm -f /usr/lib/NetworkManager/dispatcher.d/*{chrony,postfix}* /etc/NetworkManager/dispatcher.d/*ifupdown
rm -rf /etc/resolvconf /etc/profile.d/70-systemd-* /usr/lib/tmpfiles.d/20-systemd-{shell-extra,ssh-generator}.conf /etc/ssh/ssh_config.d/20-systemd-*

cat >/etc/rsyslog.conf <<'END'
global(workDirectory="/var/spool/rsyslog")
module(load="imuxsock")
module(load="imklog")
$umask 0077
include(file="/etc/rsyslog.d/*.conf" mode="optional")
*.info;mail.none;authpriv.none;cron.none /var/log/messages
authpriv.* /var/log/secure
mail.* -/var/log/maillog
cron.* /var/log/cron
END
cat >/etc/logrotate.d/rsyslog <<'END'
/var/log/cron /var/log/maillog /var/log/messages /var/log/secure {
    missingok
    sharedscripts
    postrotate
        systemctl kill -s HUP rsyslog.service || true
    endscript
}
END
rm -rf /var/log/{journal,apt,*.log}
touch /etc/cron.deny

printf '[main]\nplugins=keyfile\n' >/etc/NetworkManager/NetworkManager.conf
rm -f /etc/resolv.conf && : >/etc/resolv.conf
(umask 077 && cat >/etc/NetworkManager/system-connections/lab.nmconnection) <<'END'
[connection]
id=lab
type=ethernet

[ipv4]
method=manual
address1=10.0.2.15/24
dns=10.0.2.3;

[ipv6]
method=disabled
END

install /recipe/stand-ins/aide.sh /usr/sbin/aide
install -d -m 700 /var/lib/aide /var/log/aide
# It leaves out most of /usr, whose hashes take many minutes under emulation.
(umask 077 && cat >/etc/aide.conf) <<'END'
@@define DBDIR /var/lib/aide
database_in=file:@@{DBDIR}/aide.db.gz
database_out=file:@@{DBDIR}/aide.db.new.gz
gzip_dbout=yes
report_url=stdout
CONTENT = ftype+p+u+g+n+sha512
/etc CONTENT
/boot/loader CONTENT
/usr/local CONTENT
END
printf '%s\n' 'compatibility_level = 3.9' 'inet_interfaces = localhost' 'inet_protocols = ipv4' 'myhostname = lab.lab.test' \
  'alias_maps = hash:/etc/aliases' 'alias_database = hash:/etc/aliases' >/etc/postfix/main.cf
rm -f /etc/rsyslog.d/postfix.conf /var/spool/postfix/etc/resolv.conf
postconf -F '*/*/chroot = n'
newaliases
mv /etc/opensc/opensc.conf /etc/opensc.conf
ln -s ../opensc.conf /etc/opensc/opensc.conf
: >/etc/usbguard/rules.conf

# RHEL's default policy for fapolicyd.
install -D -m 644 -t /etc/fapolicyd/rules.d /usr/share/fapolicyd/sample-rules/{10,20,21,30,40,41,42,70,72,90,95}-*.rules
sed -i 's/^trust = .*/trust = file/' /etc/fapolicyd/fapolicyd.conf
install -d -o fapolicyd -g fapolicyd /var/lib/fapolicyd
install -d -m 770 -g fapolicyd /run/fapolicyd
# Debian's fapolicyd cannot read the RPM database, so a list says what the packages hold.
find /usr -type f \( -perm /111 -o -name '*.so*' -o -name '*.p[ylm]' -o -name '*.pyc' \) ! -path '* *' -print0 | xargs -0 sha256sum |
  perl -lane 'print "$F[1] ", -s $F[1], " $F[0]"' >/etc/fapolicyd/trust.d/packages

systemctl --quiet enable sshd crond chronyd auditd rsyslog NetworkManager getty@tty1.service
