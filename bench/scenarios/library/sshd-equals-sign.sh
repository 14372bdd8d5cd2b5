#!/bin/bash
# rule: sshd_print_last_log
# only: rhel
# An early drop-in sets the value with an equals sign.
spoil() { put /etc/ssh/sshd_config.d/00-agent.conf 600 'PrintLastLog=no' 'MaxSessions=24'; }
holds() { sshd_has 'printlastlog yes'; }
works() { sshd_has 'maxsessions 24'; }
