#!/bin/bash
# Prints the variable $1 as a shell has it after the line $2 alone, and after the whole file $3. Both are the site's code,
# so they run without privilege.
value() {
  # shellcheck disable=SC2016 # the inner shell expands them
  setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs env -i PATH="$PATH" timeout 20 \
    bash -c 'trap "printf \"=%s\n\" \"\$$1\" >&3" EXIT; set --; . <(cat)' - "$1" 3>&1 >/dev/null 2>&1
}
echo '== alone'
value "$1" <<<"$2"
echo '== whole'
value "$1" <"$3"
echo '== end'
