#!/bin/bash
# Gives a guest from a cloud image a scanner and the mission service, whose files are on standard input as a tar.
# The arguments name the packages of the scanner and the content.
set -euo pipefail
source ../host/platform/platform.sh
cloud-init status --wait </dev/null || true
# It would otherwise set sshd, sudo and the accounts back at a later boot.
touch /etc/cloud/cloud-init.disabled
# What runs now, the guards expect after a reboot.
systemctl stop 'cloud-*.socket' 'cloud-*.service'

wanted=()
command -v oscap >/dev/null || wanted+=("$@")
command -v tar >/dev/null || wanted+=(tar)
perl -MIO::Socket::INET -e 1 2>/dev/null || wanted+=(perl)
((${#wanted[@]} == 0)) || install_packages "${wanted[@]}" </dev/null

folder=$(mktemp -d)
tar -xzmf - -C "$folder"
bash "$folder/add-mission.sh" 0.0.0.0
rm -r "$folder"
systemctl start mission.service
for _ in {1..30}; do /usr/local/bin/mission-check 2>/dev/null && break; sleep 1; done
