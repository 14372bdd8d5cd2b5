#!/bin/bash
# unit_of /proc/PID: sets `unit` to the service that the process belongs to, and fails for any other process.
unit_of() {
  # shellcheck disable=SC2034 # the caller reads it
  [[ $(<"$1/cgroup") =~ system\.slice/([^/$'\n']+\.slice/)*([^/$'\n']+\.service) ]] && unit=${BASH_REMATCH[2]}
}
