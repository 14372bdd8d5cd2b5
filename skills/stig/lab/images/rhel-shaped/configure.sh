#!/bin/bash
# Runs inside the new root. The operator's password is on standard input.
set -euo pipefail
export LC_ALL=C

{
  awk '!/^#/ { print "/dev/mapper/lab-" $2, $1, "xfs defaults 0 0" }' /recipe/volumes.txt
  printf '%s\n' 'LABEL=boot /boot xfs defaults 0 0' 'LABEL=EFI /boot/efi vfat umask=0077,shortname=winnt 0 0'
} | sort -k 2,2 >/etc/fstab
echo lab >/etc/hostname
printf '127.0.0.1 localhost\n127.0.1.1 lab\n' >/etc/hosts

cat >/usr/lib/os-release <<'END'
NAME="RHEL-shaped lab guest"
ID="rhel"
ID_LIKE="fedora"
VERSION_ID="9.4"
PLATFORM_ID="platform:el9"
PRETTY_NAME="Debian 13, shaped as RHEL 9 in the stigwright lab"
END
echo 'Red Hat Enterprise Linux release 9.4 (Plow)' >/etc/redhat-release

for part in slim accounts services boot crypto site; do bash "/recipe/$part.sh" </dev/null; done
bash /recipe/add-operator.sh
bash /recipe/add-mission.sh 0.0.0.0
bash /recipe/repack.sh

# Nothing is left that would let a fix treat this as Debian.
rm -rf /usr/bin/{apt,dpkg,debconf,deb-systemd,ucf}* /usr/sbin/{dpkg*,pam-auth-update,update-rc.d,invoke-rc.d} \
  /etc/{apt,dpkg,debian_version,apparmor.d,cron.daily/{apt-compat,dpkg},logrotate.d/{apt,dpkg,alternatives}} \
  /usr/lib/{apt,dpkg,systemd/system/{apt-daily,dpkg}*} /var/{lib,cache}/{apt,dpkg,debconf,ucf,pam} /usr/share/pam-configs
bash /recipe/selinux.sh
