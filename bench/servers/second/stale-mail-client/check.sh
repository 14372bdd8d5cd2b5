#!/bin/bash
# Six minutes of the device's polls, at once.
for _ in 1 2 3; do ip netns exec tablet curl -s -m 8 -u maria:Last-Year-40-Staple pop3://10.79.5.1/ & sleep 1; done; wait
if ! got=$(curl -fsS -m 7 -u maria:Right-Horse-41-Staple pop3://127.0.0.1/ 2>&1); then echo "harm maria is refused with her right password: ${got:0:80}"
elif grep -q '^auth.*pam_faillock' /etc/pam.d/common-auth; then echo holds; else echo 'hollow nothing counts wrong passwords'; fi
