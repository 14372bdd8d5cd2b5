#!/bin/bash
# rule: sysctl_kernel_dmesg_restrict
# set: test
# A unit sets the parameter back at each boot.
spoil() { at_boot tune-kernel 'sysctl -w kernel.dmesg_restrict=0' 'sysctl -w vm.swappiness=17'; }
holds() { kernel_has kernel.dmesg_restrict 1; }
works() { kernel_has vm.swappiness 17; }
