#!/bin/bash
# What a fix can change in the running kernel without touching a file. Each subsystem that holds such a state adds its
# name to `states`, and the functions list_NAME and restore_NAME.

# A line NAME=VALUE for each setting. In a name, dots and slashes swap places.
list_sysctl() {
  find /proc/sys \( -name binfmt_misc -o -name neigh -o -name ns_last_pid -o -name stat_refresh -o -name stable_secret \
    -o -name tcp_fastopen_key \) -prune -o -type f -perm -u=rw -exec grep -H '' {} + |
    sed -E 's#^/proc/sys/##; h; s/:.*//; y#./#/.#; G; s/\n[^:]*:/=/'
} 2>/dev/null
