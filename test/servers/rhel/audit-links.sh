#!/bin/bash
# Several audited names are links to one program, and the trial's own umount is audited too.
# rule: audit_privileged_commands_poweroff FIXED
# rule: audit_privileged_commands_reboot FIXED
# rule: audit_privileged_commands_shutdown FIXED
# rule: audit_rules_privileged_commands_umount FIXED
# rule: audit_rules_privileged_commands_chage FIXED
# reverted: undo
prepare() {
  echo '-a always,exit -F path=/usr/bin/umount -F perm=x -F key=early' >/etc/audit/rules.d/10-early.rules
  augenrules --load
}
check() { auditctl -l | grep "path=$(realpath /usr/sbin/reboot) "; }
