#!/bin/bash
# Runs the script on standard input, unless this host has run the very same before: few are safe to run twice.
# Arguments: the start of its stamp's path, an exit code that counts as success beside 0, and the interpreter.
stamp=$1 accepted=$2
shift 2
IFS= read -r -d '' script
digest=$(printf %s "$script" | sha256sum) || exit
stamp+=-${digest%% *}
[[ ! -e $stamp ]] || exit 0

log=$(mktemp) || exit
trap 'rm -f "$log"' EXIT
umask 022
LC_ALL=C DEBIAN_FRONTEND=noninteractive "$@" /dev/fd/4 4<<<"$script" </dev/null >"$log" 2>&1
code=$?
if ((code != 0 && code != accepted)); then
  tail -n 50 "$log" >&2
  exit "$code"
fi
# The content's fixes say this where the host lacks their package. With a stamp they would not run once it has it.
if [[ $(<"$log") == 'Remediation is not applicable, nothing was done' ]]; then
  echo 'not applicable'
else
  install -d -m 700 "${stamp%/*}" && : >"$stamp" && echo applied
fi
