#!/bin/bash
# rule: kernel_module_tipc_disabled
# only: rhel
# set: test
# A vendor's file outside /etc has an install line.
spoil() { put /usr/lib/modprobe.d/cluster.conf 644 'install tipc /sbin/modprobe --ignore-install tipc'; }
holds() { is_barred tipc; }
