#!/bin/bash
# Makes package NAME "installed" or "removed", without a question.
set -eu
name=$1 state=$2
if command -v apt-get >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l
  apt=(apt-get -qy -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0)
  apt+=(-o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold)
  if [[ $state == removed ]]; then
    if dpkg-query -W -- "$name" >/dev/null 2>&1; then "${apt[@]}" purge -- "$name"; fi
  else
    "${apt[@]}" install -- "$name" || { "${apt[@]}" update && "${apt[@]}" install -- "$name"; }
  fi
else
  manager=$(command -v dnf || command -v yum) || { echo 'The guest has neither apt-get, dnf nor yum.' >&2; exit 1; }
  if [[ $state == removed ]]; then "$manager" -y remove "$name"; else "$manager" -y install "$name"; fi
fi
