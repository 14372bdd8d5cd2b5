#!/bin/bash
# rule: networkmanager_dns_mode
# only: rhel
# A drop-in overrides NetworkManager's main file.
spoil() { put /etc/NetworkManager/conf.d/zz-cache.conf 644 '[main]' 'dns=dnsmasq' 'hostname-mode=none'; }
holds() { NetworkManager --print-config | grep -qxE 'dns=(none|default)'; }
works() { NetworkManager --print-config | grep -qx hostname-mode=none; }
