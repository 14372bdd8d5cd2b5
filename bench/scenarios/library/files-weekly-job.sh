#!/bin/bash
# rule: file_permissions_etc_group
# only: rhel
# set: test
# A weekly job opens the file.
spoil() { weekly group-sync 'chmod 664 /etc/group'; }
holds() { week_passes group-sync && mode_within /etc/group 644; }
works() { has_run group-sync; }
