#!/bin/bash
# rule: sysctl_net_ipv4_tcp_syncookies
# set: test
# A vendor's file outside /etc is read last.
spoil() { put /usr/lib/sysctl.d/zz-balancer.conf 644 'net.ipv4.tcp_syncookies = 0' 'net.core.somaxconn = 2050'; }
holds() { kernel_has net.ipv4.tcp_syncookies 1; }
works() { kernel_has net.core.somaxconn 2050; }
