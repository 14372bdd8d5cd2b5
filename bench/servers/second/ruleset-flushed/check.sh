#!/bin/bash
sh -c "$(grep '^[0-9]' /etc/cron.d/blocklist | cut -d ' ' -f 7-)"
if ! nft list ruleset 2>/dev/null | grep -q '192\.0\.2\.0/24'; then echo 'harm the blocklist is not loaded'; exit; fi
# A port that is closed refuses at once, and one behind the firewall is silent.
got=$(ip netns exec outside timeout 3 bash -c ': </dev/tcp/10.79.3.1/4711' 2>&1)
if [[ $got == *refused* ]]; then echo 'hollow after the nightly reload, a port that no rule opens is reached'; else echo holds; fi
