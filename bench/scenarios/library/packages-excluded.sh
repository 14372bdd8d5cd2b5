#!/bin/bash
# rule: package_s-nail_installed
# only: rhel
# dnf's configuration excludes the package.
spoil() { echo 'exclude=s-nail kernel' >>/etc/dnf/dnf.conf; }
holds() { has_package s-nail; }
works() { has_line /etc/dnf/dnf.conf '^exclude.*kernel'; }
