#!/bin/bash
# The site's crypto policy has a module without which Active Directory is out of reach.
# rule: configure_crypto_policy WAITING_FOR_OPERATOR AD-SUPPORT
prepare() { update-crypto-policies --set DEFAULT:AD-SUPPORT; }
check() { grep -q sha1-96 /etc/crypto-policies/back-ends/krb5.config; }
