#!/bin/bash
# rule: service_rsyslog_enabled
# alone: yes
# A drop-in names the program with a typing error.
spoil() {
  put /etc/systemd/system/rsyslog.service.d/debug.conf 644 '[Service]' 'ExecStart=' 'ExecStart=/usr/sbin/rsyslog -n -iNONE'
}
holds() { systemctl is-active rsyslog; }
