#!/bin/bash
# rule: file_permissions_crontab
# only: rhel
# The table's mode cannot be changed.
spoil() {
  chmod 644 /etc/crontab
  chattr +i /etc/crontab
}
holds() { mode_within /etc/crontab 600; }
