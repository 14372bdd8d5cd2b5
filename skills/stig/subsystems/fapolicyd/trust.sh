#!/bin/bash
# fapolicyd starts by refusing whatever no package brought, and the site's own application is such a thing.
source ./untrusted.sh
list=/etc/fapolicyd/trust.d/stigwright
[[ -d ${list%/*} ]] || list=/etc/fapolicyd/fapolicyd.trust

# Runs it for a while so that it only logs, and prints what it would have refused to services. People's own are only named.
watched() {
  ! systemctl -q is-active fapolicyd || return 0
  local log daemon
  log=$(mktemp -p /run)
  fagenrules &>/dev/null
  timeout 240 fapolicyd --permissive --debug-deny &>"$log" </dev/null &
  daemon=$!
  while kill -0 "$daemon" && ! grep -q 'Starting to listen' "$log"; do sleep 1; done 2>/dev/null
  ! kill -0 "$daemon" 2>/dev/null || { sleep 20 && kill "$daemon"; }
  wait "$daemon"
  sed -nE 's/.*dec=deny.* auid=([0-9]+) .* : path=(.*) ftype=.*/fapolicyd will refuse \2, which the account \1 has just used./p' "$log" | sort -u >&2
  sed -nE 's/.*dec=deny.* auid=-1 .* : path=(.*) ftype=.* trust=0.*/\1/p' "$log"
  rm "$log"
}

# Anybody may have put a program in a temporary folder.
{ untrusted; watched; } | sort -u | grep -vE '^/(var/|dev/)?(tmp|shm)/' | while IFS= read -r path; do
  echo "Trusting $path, since a service or a cron job runs it."
  echo "$path $(stat -c %s "$path") $(sha256sum <"$path" | cut -d ' ' -f 1)" >>"$list" || exit
done
