#!/bin/bash
# rule: accounts_umask_etc_profile
# only: rhel
# A later profile sets a looser umask, in letters.
spoil() { put /etc/profile.d/zz-team.sh 644 'umask u=rwx,g=rwx,o=rx' 'export TEAM=blue'; }
holds() { [[ $(in_login umask) == 0077 ]]; }
works() { [[ $(in_login 'printenv TEAM') == blue ]]; }
