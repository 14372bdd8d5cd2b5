#!/bin/bash
# rule: configure_ssh_crypto_policy
# only: rhel
# The file that takes sshd out of the policy cannot be changed.
spoil() {
  echo 'CRYPTO_POLICY=' >>/etc/sysconfig/sshd
  chattr +i /etc/sysconfig/sshd
}
holds() { ! has_line /etc/sysconfig/sshd '^\s*CRYPTO_POLICY'; }
