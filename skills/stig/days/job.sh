#!/bin/bash
# Runs the command $4 as cron would for the account $1, through the PAM service $2, for $3 seconds at most. The other
# arguments are its table's variables. Standard input is the job's.
user=$1 service=$2 seconds=$3 command=$4
shift 4
folder=$(mktemp -d /run/stigwright-job.XXXXXX) || exit
trap 'rm -r "$folder"' EXIT
cat >"$folder/input"
shell=/bin/sh settings=()
for variable; do
  settings+=(--setenv "$variable")
  [[ $variable != SHELL=* ]] || shell=${variable#*=}
done
# shellcheck disable=SC2016 # systemd turns $$ into $, and the inner shell expands the rest
systemd-run --quiet --wait --collect --unit="stigwright-job-$$" --uid="$user" ${service:+-p "PAMName=$service"} \
  -p "RuntimeMaxSec=$seconds" -p TimeoutStopSec=2 -p 'WorkingDirectory=-~' -p "StandardInput=file:$folder/input" \
  -p "StandardOutput=file:$folder/said" --setenv PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "${settings[@]}" \
  --setenv "JOB=$command" /bin/sh -c 'exec "$$0" -c "$$JOB"' "$shell"
code=$?
tail -c 8000 "$folder/said"
((SECONDS < seconds)) || exit 124
exit "$code"
