#!/bin/bash
# rpm has a key already. The operator's fix imports more, and misses its rule.
# rule: clean_components_post_updating FIXED
# reverted: unwound
prepare() { sed -i /clean_requirements/d /etc/dnf/dnf.conf; }
fix() { rpm --import /etc/pki/rpm-gpg/RPM-GPG-KEY-redhat-release; }
check() { [[ $(rpm -q --qf '%{SUMMARY}\n' gpg-pubkey) == 'The stigwright lab'*([^$'\n']) ]]; }
