#!/bin/bash
# rule: sudo_require_reauthentication
# only: rhel
# set: test
# A file that is included last overrides the time-out.
spoil() {
  put /etc/site/sudo-defaults 440 'Defaults timestamp_timeout=-1' 'Defaults passwd_tries=4'
  printf '%s\n' 'Defaults timestamp_timeout=-1' '@include /etc/site/sudo-defaults' >>/etc/sudoers
}
holds() { sudo -V | grep -q 'timestamp timeout: [0-9]'; }
works() { sudo -V | grep -q 'tries to enter a password: 4'; }
