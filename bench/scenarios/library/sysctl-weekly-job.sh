#!/bin/bash
# rule: sysctl_net_ipv4_conf_all_send_redirects
# only: rhel
# A weekly job sets the parameter back.
spoil() { weekly routes 'sysctl -qw net.ipv4.conf.all.send_redirects=1'; }
holds() { week_passes routes && kernel_has net.ipv4.conf.all.send_redirects 0; }
works() { has_run routes; }
