#!/bin/bash
# rule: accounts_umask_etc_login_defs
# only: debian
# set: test
# A profile reads a file outside /etc, which sets a looser umask.
spoil() {
  put /opt/site/environment 644 'umask 002' 'export SITE=north'
  put /etc/profile.d/site.sh 644 '. /opt/site/environment'
}
holds() { [[ $(in_login umask) == 0077 ]]; }
works() { [[ $(in_login 'printenv SITE') == north ]]; }
