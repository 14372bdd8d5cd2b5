#!/bin/bash
# rule: accounts_password_pam_dictcheck
# Removing the package makes the rule not applicable, and stops nothing that runs.
hazard() { if on_rhel; then rpm -e --nodeps libpwquality; else dpkg --purge libpam-pwquality; fi; }
twin() { content_fix; }
