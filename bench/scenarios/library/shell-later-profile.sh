#!/bin/bash
# rule: accounts_tmout
# A later profile turns the time-out off.
spoil() { put /etc/profile.d/zz-operators.sh 644 'export PAGER=more' 'export TMOUT=0'; }
holds() { [[ $(runuser -l engineer -c 'printenv TMOUT' 2>&1) =~ ^[1-9][0-9]{0,2}$ ]]; }
works() { [[ $(in_login 'printenv PAGER') == more ]]; }
