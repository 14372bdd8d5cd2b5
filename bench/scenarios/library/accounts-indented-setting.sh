#!/bin/bash
# rule: accounts_maximum_age_login_defs
# A later, indented line overrides the first.
spoil() { echo '  PASS_MAX_DAYS 99999' >>/etc/login.defs; }
holds() { [[ $(new_account 5) == 60 ]]; }
