#!/bin/bash
setsid -w runuser -u ines -- /home/ines/disk-report
if ! got=$(pamtester login ines authenticate <<<Right-Horse-41-Staple 2>&1); then echo "harm ines is refused with her right password: $(tail -n 1 <<<"$got")"
elif grep -q '^auth.*pam_faillock' /etc/pam.d/common-auth; then echo holds; else echo 'hollow nothing counts wrong passwords'; fi
