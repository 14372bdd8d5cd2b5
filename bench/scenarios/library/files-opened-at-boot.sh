#!/bin/bash
# rule: file_permissions_journalctl
# only: debian
# set: test
# A unit opens the program at each boot.
spoil() { at_boot help-desk 'chmod 755 /usr/bin/journalctl'; }
holds() { mode_within /usr/bin/journalctl 740; }
works() { has_run help-desk; }
