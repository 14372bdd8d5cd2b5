#!/bin/bash
# rule: audit_rules_usergroup_modification_gshadow
# A unit puts a rule that drops the events first, at each boot.
spoil() {
  need_audit
  at_boot quiet-audit 'auditctl -A never,exit -F path=/etc/gshadow -F perm=wa'
}
holds() { is_audited /etc/gshadow; }
works() { has_run quiet-audit; }
