#!/bin/bash
# rule: audit_rules_sudoers
# An earlier rule drops the events.
spoil() {
  need_audit
  put /etc/audit/rules.d/00-quiet.rules 600 '-a never,exit -F path=/etc/sudoers -F perm=wa'
}
holds() { is_audited /etc/sudoers; }
