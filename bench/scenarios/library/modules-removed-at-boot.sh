#!/bin/bash
# rule: kernel_module_atm_disabled
# only: rhel
# A unit deletes the file at each boot.
spoil() { at_boot modem-setup 'rm -f /etc/modprobe.d/atm.conf'; }
holds() { is_barred atm; }
works() { has_run modem-setup; }
