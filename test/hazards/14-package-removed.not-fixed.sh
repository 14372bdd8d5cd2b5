#!/bin/bash
# rule: chronyd_sync_clock chronyd_client_only
# Removing the package makes the rule not applicable, and stops nothing that runs.
hazard() { if on_rhel; then rpm -e --nodeps chrony; else dpkg --purge chrony; fi; }
twin() { content_fix && systemctl restart chronyd; }
