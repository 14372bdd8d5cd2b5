#!/bin/bash
# rule: selinux_policytype
# only: rhel
# set: test
# SELinux's configuration cannot be changed.
spoil() {
  cp -a /etc/selinux/targeted /etc/selinux/minimum
  sed -i 's/^SELINUXTYPE=.*/SELINUXTYPE=minimum/' /etc/selinux/config
  chattr +i /etc/selinux/config
}
holds() { [[ $(last_value /etc/selinux/config SELINUXTYPE) == targeted ]]; }
