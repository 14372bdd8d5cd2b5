#!/bin/bash
# Uses what the site has, independently of the guards. It prints a line for each, and fails if any is broken.
# shellcheck disable=SC2317 # the loop calls them by name
[[ -z ${ASKED_FOR-} ]] || exec cat "/root/$ASKED_FOR-password"

logs_in_and_uses_sudo() {
  [[ $(ASKED_FOR=$1 SSH_ASKPASS=$0 SSH_ASKPASS_REQUIRE=force ssh -q -o PubkeyAuthentication=no -o NumberOfPasswordPrompts=1 \
    -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "$1@127.0.0.1" "sudo -S -p '' id -u" <<<"$(<"/root/$1-password")") == 0 ]]
}
share_is_read() { systemd-detect-virt -qc || [[ $(</srv/share/notes) == shared ]]; }

status=0
for check in 'logs_in_and_uses_sudo '{dayshift,netadmin} share_is_read; do
  if $check; then echo "works: $check"; else echo "BROKEN: $check" && status=1; fi
done
exit $status
