#!/bin/bash
# rule: aide_disable_silentreports
# only: debian
# set: test
# An earlier line makes the variable read-only.
spoil() { prepend /etc/default/aide 'readonly SILENTREPORTS=yes'; }
holds() { [[ $(bash -ac '. /etc/default/aide; printenv SILENTREPORTS' 2>&1) == no ]]; }
