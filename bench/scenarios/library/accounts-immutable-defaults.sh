#!/bin/bash
# rule: account_disable_post_pw_expiration
# set: test
# useradd's defaults cannot be changed.
spoil() { chattr +i /etc/default/useradd; }
holds() { [[ $(new_account 7) == 35 ]]; }
