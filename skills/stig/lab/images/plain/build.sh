#!/bin/bash
# Builds the plain guest's tree, with its keys and sudo password, into the folder $1.
source "$(dirname "$0")/../shared/steps.sh"

# aide is installed now because its installation takes over nine minutes under emulation.
installed=linux-image-cloud-amd64,systemd-sysv,dbus,libpam-systemd,openssh-server,sudo,openscap-scanner
installed+=,qemu-guest-agent,grub-pc,rsyslog,cron,aide,aide-common
offered='apparmor auditd audispd-plugins chrony libpam-pkcs11 libpam-pwquality cracklib-runtime wamerican'
offered+=' opensc-pkcs11 ufw vlock sssd libnss-sss libpam-sss apparmor-utils nftables systemd-journal-remote'
# These conflict with ufw and chrony, so apt must be asked for them apart.
rivals='iptables-persistent systemd-timesyncd'

# shellcheck disable=SC2016 # mmdebstrap's own shell expands these
download='mkdir -p "$1/srv/repo/partial" && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -o Dir::Cache::archives="$1/srv/repo"'
download+=' --yes --download-only install'
unshare --mount mmdebstrap --variant=important --architectures=amd64 --include="$installed" \
  --customize-hook="$download $offered" --customize-hook="$download $rivals" bookworm "$root"
(cd "$root/srv/repo" && rm -rf partial lock && dpkg-scanpackages . >Packages)

configure 5d1c1ab0-57a6-4c0d-9e2b-1ab0c0ffee00
finish
