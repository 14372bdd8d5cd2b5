#!/bin/bash
# rule: audit_rules_usergroup_modification_group
# alone: yes
# Loading stops at an earlier rule that has a typing error.
spoil() {
  need_audit
  put /etc/audit/rules.d/10-payroll.rules 600 '-w /etc/hostname -p wq -k payroll'
}
holds() { is_audited /etc/group; }
