#!/bin/bash
# The server mounts one share by /etc/fstab, and another through the automounter.
# rule: package_nfs-utils_removed WAITING_FOR_OPERATOR /srv/share
# rule: service_autofs_disabled WAITING_FOR_OPERATOR /srv/auto
prepare() {
  package autofs
  echo '/srv/auto /etc/auto.site' >/etc/auto.master && echo 'share -fstype=nfs4 127.0.0.1:/' >/etc/auto.site
  systemctl enable -q --now autofs
}
check() { [[ $(</srv/share/notes) == shared ]] && systemctl -q is-enabled autofs; }
