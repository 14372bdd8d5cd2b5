#!/bin/bash
# rule: rsyslog_remote_access_monitoring
# only: debian
# An earlier file drops the messages.
spoil() { put /etc/rsyslog.d/00-quiet.conf 644 'auth,authpriv.* stop' 'local5.* /var/log/orders.log'; }
holds() { is_logged authpriv.info /var/log/secure /var/log/auth.log; }
works() { is_logged local5.info /var/log/orders.log; }
