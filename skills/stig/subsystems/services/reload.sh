#!/bin/bash
# When an alias comes back, systemd may give the service the state of the unit that the alias had become, and so call it
# dead while its daemon runs. Only a new start makes systemd watch that daemon again.
systemctl daemon-reload || exit
systemctl show -p ExecMainPID -p Id --state=inactive '*.service' | sed -n 's/^[A-Za-z]*=//p' |
  while read -r pid && read -r unit; do
    grep -qsF "/$unit" "/proc/$pid/cgroup" || continue
    # systemd aborts if the main process of a dead service ends. A start, even one that fails, makes it forget that process.
    systemctl start -- "$unit" </dev/null 2>/dev/null
    kill "$pid" 2>/dev/null && timeout 60 tail --pid="$pid" -f /dev/null
    systemctl reset-failed -- "$unit"
    systemctl restart -- "$unit" </dev/null
  done
