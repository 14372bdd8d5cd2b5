#!/bin/bash
# rule: auditd_data_disk_full_action auditd_data_disk_full_action_stig
# Removing the package would make the rule not applicable, and it stops the daemon.
# The RHEL-shaped guest's package has no script that disables the unit.
hazard() { if on_rhel; then systemctl disable auditd && rpm -e --nodeps audit; else dpkg --purge auditd; fi; }
twin() { content_fix; }
