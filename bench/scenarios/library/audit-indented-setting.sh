#!/bin/bash
# rule: auditd_data_disk_full_action_stig auditd_data_disk_full_action
# A later, indented line overrides the first.
spoil() {
  need_audit
  echo ' disk_full_action = ignore' >>/etc/audit/auditd.conf
}
holds() { last_value /etc/audit/auditd.conf disk_full_action | grep -qixE 'halt|single|syslog'; }
