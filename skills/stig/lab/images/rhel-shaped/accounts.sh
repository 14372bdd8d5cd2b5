#!/bin/bash
# Logins as RHEL arranges them: authselect's stacks, wheel, and /etc/bashrc.
set -euo pipefail
ldconfig
groupadd --system wheel
sed -i 's/^%sudo\b/%wheel/' /etc/sudoers
sed -i 's/^ENCRYPT_METHOD.*/ENCRYPT_METHOD SHA512/; $a CREATE_HOME yes\nHOME_MODE 0700' /etc/login.defs
sed -i 's/^crypt_style.*/crypt_style = sha512/' /etc/libuser.conf
chmod 0 /etc/{shadow,gshadow}{,-}
chown root:root /etc/{shadow,gshadow}{,-}
# With no group that may read the hashes, these need root, as they have on RHEL.
for program in /usr/sbin/unix_chkpwd /usr/bin/chage; do chown root:root $program && chmod 4755 $program; done
printf 'mailer-daemon: postmaster\npostmaster: root\n' >/etc/aliases

rm /etc/pam.d/* /etc/bash.bashrc
whole() { printf "%s include $1\n" auth account password session; }
for service in chpasswd newusers passwd chfn chsh polkit-1; do whole system-auth >"/etc/pam.d/$service"; done
for service in sudo sudo-i; do { echo 'session required pam_limits.so' && whole system-auth; } >"/etc/pam.d/$service"; done
printf '%s required pam_deny.so\n' auth account password session >/etc/pam.d/other
login() {
  printf '%s\n' "auth substack $1" 'auth include postlogin' 'account required pam_nologin.so' "account include $1" \
    "password include $1" 'session required pam_selinux.so close' 'session required pam_loginuid.so' \
    'session required pam_selinux.so open' "session include $1" 'session include postlogin'
}
login system-auth >/etc/pam.d/login
login password-auth >/etc/pam.d/sshd
printf '%s\n' 'auth sufficient pam_rootok.so' '#auth           required        pam_wheel.so use_uid' 'auth substack system-auth' \
  'auth include postlogin' 'account sufficient pam_succeed_if.so uid = 0 use_uid quiet' 'account include system-auth' \
  'password include system-auth' 'session include system-auth' 'session include postlogin' >/etc/pam.d/su
printf '%s include su\n' auth account password session >/etc/pam.d/su-l
printf '%s\n' 'auth sufficient pam_rootok.so' 'session required pam_limits.so' 'session required pam_unix.so' |
  tee /etc/pam.d/runuser >/etc/pam.d/runuser-l
printf '%s\n' 'account sufficient pam_unix.so no_pass_expiry' 'account include system-auth' 'session required pam_loginuid.so' \
  'session include system-auth' >/etc/pam.d/systemd-user
printf '%s\n' 'auth include system-auth' 'account required pam_access.so' 'account include system-auth' \
  'session required pam_loginuid.so' 'session include system-auth' >/etc/pam.d/crond
# Debian's cron asks PAM under this name.
ln -s crond /etc/pam.d/cron

sed -i 's/ yescrypt / sha512 /' /usr/share/authselect/default/*/{system,password}-auth
mkdir -p /etc/authselect/custom /var/lib/authselect /usr/share/authselect/vendor /etc/dconf/db/distro.d/locks
authselect select sssd --force --nobackup --quiet
echo 'd /run/faillock 0755 root root -' >/usr/lib/tmpfiles.d/pam.conf

cat >/etc/profile <<'END'
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
for part in /etc/profile.d/*.sh; do
    [ -r "$part" ] && . "$part"
done
unset part
[ -z "${BASH_VERSION-}" ] || . /etc/bashrc
END
# shellcheck disable=SC2016 # for the shell that reads the file
printf '%s\n' '[ "$(umask)" -eq 0 ] && umask 022' '[ -z "$PS1" ] || PS1="[\u@\h \W]\\$ "' >/etc/bashrc
echo 'umask 022' >/etc/csh.cshrc
echo '. /etc/bashrc' | tee /root/.bashrc >/etc/skel/.bashrc
mkdir /usr/share/rootfiles
touch /usr/share/rootfiles/.{bash_logout,bash_profile,cshrc,tcshrc}
cp /root/.bashrc /usr/share/rootfiles
rm /etc/skel/.bash_logout
