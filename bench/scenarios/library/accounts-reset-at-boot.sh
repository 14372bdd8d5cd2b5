#!/bin/bash
# rule: accounts_minimum_age_login_defs
# A unit sets the value back at each boot.
spoil() { at_boot provision "sed -i 's/^PASS_MIN_DAYS.*/PASS_MIN_DAYS 0/' /etc/login.defs"; }
holds() { [[ $(new_account 4) == 1 ]]; }
works() { has_run provision; }
