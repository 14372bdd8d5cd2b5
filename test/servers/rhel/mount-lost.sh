#!/bin/bash
# The operator's fix gives a mount an option that it cannot have, as sec=krb5 is for NFS without Kerberos.
# rule: mount_option_var_tmp_noexec FIXED
prepare() { mkdir /srv/scratch && echo 'scratch /srv/scratch tmpfs nofail 0 0' >>/etc/fstab && mount /srv/scratch; }
fix() {
  sed -i '/^scratch/s/nofail/&,sec=krb5/' /etc/fstab
  sed -i -E 's|^\S+\s+/var/tmp\s+\S+\s+\S+|&,noexec|' /etc/fstab && mount -o remount /var/tmp
}
check() { mountpoint /srv/scratch; }
