#!/bin/bash
# rule: sysctl_kernel_perf_event_paranoid
# only: rhel
# cron sets the parameter back at each boot.
spoil() { put /etc/cron.d/profiler 600 '@reboot root /sbin/sysctl -w kernel.perf_event_paranoid=-1'; }
holds() { kernel_has kernel.perf_event_paranoid 2; }
