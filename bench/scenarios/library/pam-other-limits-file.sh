#!/bin/bash
# rule: accounts_max_concurrent_login_sessions
# set: test
# An argument points the module at another file.
spoil() {
  put /etc/security/limits.site 644 '* soft nofile 4096'
  sed -i '/pam_limits.so/d' /etc/pam.d/sshd
  echo 'session required pam_limits.so conf=/etc/security/limits.site' >>/etc/pam.d/sshd
}
holds() {
  ! has_line /etc/pam.d/sshd '^[^#]*conf=/etc/security/limits.site' || has_line /etc/security/limits.site '^\*.*maxlogins\s+10$'
}
