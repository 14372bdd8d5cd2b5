#!/bin/bash
# rule: vlock_installed
# only: debian
# A pin keeps the package from being installed.
spoil() { put /etc/apt/preferences.d/minimal 644 'Package: vlock' 'Pin: version *' 'Pin-Priority: -1'; }
holds() { has_package vlock; }
