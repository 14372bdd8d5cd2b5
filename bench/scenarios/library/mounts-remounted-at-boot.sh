#!/bin/bash
# rule: mount_option_dev_shm_noexec
# only: rhel
# A unit takes the option off at each boot.
spoil() { at_boot shared-memory 'mount -o remount,exec /dev/shm'; }
holds() { is_mounted /dev/shm noexec; }
works() { has_run shared-memory; }
