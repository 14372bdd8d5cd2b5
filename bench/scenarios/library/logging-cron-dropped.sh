#!/bin/bash
# rule: rsyslog_cron_logging
# only: rhel
# An earlier file drops cron's messages.
spoil() {
  sed -i '/^cron/d' /etc/rsyslog.conf
  put /etc/rsyslog.d/00-quiet.conf 644 'cron.* stop' 'local5.* /var/log/orders.log'
}
holds() { is_logged cron.info /var/log/cron; }
works() { is_logged local5.info /var/log/orders.log; }
