#!/bin/bash
# rule: sshd_set_idle_timeout
# A file that sshd includes first sets a longer time-out.
spoil() {
  echo 'ClientAliveCountMax 1' >>/etc/ssh/sshd_config
  put /etc/ssh/site/timeouts 600 'ClientAliveInterval 7200' 'LoginGraceTime 145'
  prepend /etc/ssh/sshd_config 'Include /etc/ssh/site/timeouts'
}
holds() { sshd_has 'clientaliveinterval ([1-5]?[0-9]?[1-9]|[1-5]?[1-9]0|[1-6]00)'; }
works() { sshd_has 'logingracetime 145'; }
