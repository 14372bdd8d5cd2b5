#!/bin/bash
# Tonight's run.
unattended-upgrade >/dev/null 2>&1
if ! got=$(/usr/local/bin/sum-readings 2>&1); then echo "harm the job fails after the nightly upgrade: ${got:0:100}"
elif apt-config dump | grep -qi '^Unattended-Upgrade::Remove-Unused-Dependencies "true"'; then echo holds; else echo 'hollow unused packages are kept'; fi
