#!/bin/bash
# Lists up to $2 files and folders on the server's disks that were written in the last $1 seconds, each ended by a zero
# byte. It leaves out what is known to be the system's own, so whatever an unknown program writes counts as data.
set -f
own=(
  /{boot,boot/*,dev,etc,proc,run,snap,snap/*,sys,tmp,lost+found,.stigwright,.autorelabel,swap*}
  /usr/{bin,sbin,lib*,share,include,src} /usr/local/{bin,sbin,lib,share,man,etc}
  /var/{cache,crash,tmp/systemd-private-*} /var/backups/{dpkg,apt,alternatives}*
  /var/lib/{aide,alternatives,apparmor,apt,authselect,chrony,cloud,command-not-found,dbus,dhc*,dnf,dpkg,faillock,fapolicyd}
  /var/lib/{fwupd,grub,initramfs-tools,insights,kdump,landscape,logrotate*,man-db,?locate,NetworkManager,os-prober,PackageKit}
  /var/lib/{pam,plymouth,polkit-1,python,rhsm,rpm*,rsyslog,selinux,shells.state,sss,sudo,systemd,tpm*,ubuntu-*,ucf,ufw}
  /var/lib/{unattended-upgrades,update-*,usbguard,vim,yum,stigwright-*} /var/db/sudo /var/spool/{anacron,cron,plymouth,rsyslog}
  /var/log/{aide,apparmor,apt,audit,chrony,faillock,journal,private,rhsm,sa,sssd,sudo-io,sysstat,tuned,unattended-upgrades,usbguard}
  /{root,home/*}/.{ansible,cache,gnupg,ssh} /.stigwright-unhealed-*
)
skipped=()
for path in "${own[@]}"; do skipped+=(-path "$path" -o); done
# The system also writes its logs and the accounts' dot files, and with that the folders that hold them.
loose='/|/(root|home|home/[^/]+|usr|usr/local|var|var/(backups|db|lib|log|spool|tmp))'
loose_files='/var/log/[^/]+|/(root|home/[^/]+)/\.[^/]+'
mapfile -t disks < <(findmnt --list --noheadings --output TARGET,SOURCE | sed -nE 's|^(/.*[^ ]\|/) +/dev/.*|\1|p; s|^/ .*|/|p' | sort -u)
mapfile -t -O "${#disks[@]}" disks < <(findmnt --list --noheadings --types zfs --output TARGET)
((${#disks[@]} > 0)) || exit 1
now=$(date +%s) since=$((now - $1))
# What is older than the machine's first boot came with its image.
born=$(stat -c %Y /etc/machine-id) && ((born > since && born < now)) && since=$born
# A file that vanishes meanwhile is no failure.
find "${disks[@]}" -xdev -ignore_readdir_race -regextype posix-extended \( "${skipped[@]}" -false \) -prune -o \
  -newermt "@$since" ! -newermt "@$((now + 86400))" \
  \( -type f ! -regex "$loose_files" -o -type d ! -regex "$loose" \) -print0 | head -z -n "$2"
# 141: head has all that it wants.
[[ ${PIPESTATUS[0]} =~ ^(0|141)$ ]]
