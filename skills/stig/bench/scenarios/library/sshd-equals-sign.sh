#!/bin/bash
# rule: sshd_set_keepalive
# An early drop-in sets the value with an equals sign.
spoil() { put /etc/ssh/sshd_config.d/00-agent.conf 600 'ClientAliveCountMax=30' 'MaxSessions=24'; }
holds() { sshd_has 'clientalivecountmax 1'; }
works() { sshd_has 'maxsessions 24'; }
