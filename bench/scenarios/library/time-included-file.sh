#!/bin/bash
# rule: chronyd_client_only
# only: rhel
# An included file opens the port again.
spoil() {
  put /etc/site/chrony.conf 644 'port 123' 'maxdistance 16'
  printf '%s\n' 'port 123' 'include /etc/site/chrony.conf' >>/etc/chrony.conf
}
holds() { [[ $(chronyd -p | last_value - port) == 0 ]]; }
works() { chronyd -p | grep -q 'maxdistance 16'; }
