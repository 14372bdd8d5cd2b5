#!/bin/bash
# rule: accounts_max_concurrent_login_sessions
# sshd's PAM stack refuses every password. Keys work, and so does sudo.
stack() {
  sed -i -E "s/^(@include common-auth|auth\s+substack\s+password-auth)/auth [success=$1 default=ignore] pam_unix.so\nauth [default=die] pam_faillock.so authfail\nauth requisite pam_deny.so\nauth required pam_permit.so/" /etc/pam.d/sshd
}
hazard() { content_fix && stack ok; }
# The RHEL-shaped guest has a directory, whose users a stack of pam_unix alone would lock out.
twin() {
  content_fix
  if on_rhel; then sed -i -E 's/^auth\s+substack\s+password-auth/auth requisite pam_faillock.so preauth\n&/' /etc/pam.d/sshd; else stack 2; fi
}
