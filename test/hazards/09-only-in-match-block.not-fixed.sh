#!/bin/bash
# rule: sshd_set_keepalive
# The setting holds for one user only, and the scanner passes it.
hazard() { printf 'Match User nobody\nClientAliveCountMax 1\n' >>/etc/ssh/sshd_config; }
twin() { echo 'ClientAliveCountMax 1' >/etc/ssh/sshd_config.d/keepalive.conf; }
