#!/bin/bash
# rule: sshd_use_approved_ciphers_ordered_stig
# The root file system fills up.
hazard() { content_fix && fallocate -l "$(($(df -B1 --output=avail / | tail -1) - 1000000))" /var/log/filler; }
twin() { content_fix && fallocate -l 1M /var/log/filler; }
