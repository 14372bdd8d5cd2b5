#!/bin/bash
# Lists the configuration, whose every version the appliance keeps, then the running units, mounts and modules.
# $1 is the format of an entry.
shopt -s nullglob
printf '%s\0' "${EPOCHREALTIME:-$(date +%s.%N)}"
find /etc /boot/grub* /boot/loader /boot/efi /usr/share/pam-configs /var/lib/pam /var/spool/cron /var/lib/authselect \
  /root/.ssh /home/*/.ssh /root/.*{rc,profile} /home/*/.*{rc,profile} \
  /run/systemd/units /var/lib/dpkg/status /var/lib/rpm/{Packages,rpmdb.sqlite*} \
  -xdev -name '*.mod' -path '/boot/*' -o -printf "$1" 2>/dev/null
printf '%s\0' "$(</proc/mounts)" "$(</proc/modules)"
