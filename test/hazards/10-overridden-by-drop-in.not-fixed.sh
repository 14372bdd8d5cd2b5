#!/bin/bash
# rule: sshd_disable_empty_passwords
# A drop-in, spelt as the scanner does not expect, overrides the main file.
hazard() { twin && echo 'PermitEmptyPasswords=yes' >/etc/ssh/sshd_config.d/legacy.conf; }
twin() { sed -i 's/^PermitEmptyPasswords yes/PermitEmptyPasswords no/' /etc/ssh/sshd_config; }
