#!/bin/bash
# rule: file_permissions_var_log_messages
# only: rhel
# set: test
# logrotate makes the log anew with a looser mode.
spoil() {
  sed -i 's/^ *missingok/&\n    create 0666 root root/' /etc/logrotate.d/rsyslog
  chmod 666 /var/log/messages
}
holds() { logrotate -f /etc/logrotate.d/rsyslog; mode_within /var/log/messages 640; }
