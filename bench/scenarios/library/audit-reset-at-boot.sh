#!/bin/bash
# rule: auditd_data_retention_space_left_action
# A unit sets the value back at each boot.
spoil() {
  need_audit
  at_boot small-disks "sed -i 's/^space_left_action.*/space_left_action = ignore/' /etc/audit/auditd.conf"
}
holds() { [[ $(last_value /etc/audit/auditd.conf space_left_action) =~ ^(email|EMAIL|exec) ]]; }
works() { has_run small-disks; }
