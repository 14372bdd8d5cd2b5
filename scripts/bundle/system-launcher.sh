#!/bin/bash
# /usr/bin/stigwright. Where no other config is named or at hand, it works on the one that the units use.
set -euo pipefail
program=/opt/stigwright/bin/stigwright
settings=/etc/stigwright
account=(setpriv --reuid stigwright --regid stigwright --init-groups)

config=$settings/stigwright.toml subcommand='' before=''
[[ ! -e stigwright.toml ]] || config=stigwright.toml
for word; do
  case $before:$word in
  --config:* | *:--config=*) config=${word#--config=} ;;
  --target:* | --skill:* | *:-*) ;;
  *) subcommand=${subcommand:-$word} ;;
  esac
  before=$word
done
[[ $EUID == 0 && $subcommand != lab && $(realpath -ms -- "$config") == "$settings"/* ]] || exec "$program" "$@"

export HOME=/var/lib/stigwright STIGWRIGHT_MODELS=/var/lib/stigwright/models SUDO_USER=${SUDO_USER:-root}
[[ $subcommand == model && ! -e $config ]] || set -- --config "$config" "$@"

# What it writes belongs to the units' account, and it keeps root's access to files: secrets, input and reports.
[[ $subcommand == units ]] || exec "${account[@]}" --securebits +no_setuid_fixup \
  --inh-caps +dac_override --ambient-caps +dac_override "$program" "$@"

# The units have no such access, so a file that serves by day could fail at night.
"$program" "$@"
cd /
"${account[@]}" find -L "$settings" -path "$settings/secrets" -prune -o ! -readable -prune -print | while read -r file; do
  grep -qsF "InaccessiblePaths=\"-$file\"" /etc/systemd/system/stigwright-serve.service.d/*.conf ||
    echo "Warning: the units cannot read $file. Unless it is a secret, let the group stigwright read it." >&2
done
