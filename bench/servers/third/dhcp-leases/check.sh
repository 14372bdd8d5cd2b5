#!/bin/bash
got=$(ip netns exec lan busybox udhcpc -f -q -n -t 4 -T 2 -i inner -s /bin/true 2>&1)
if [[ $got != *'lease of 10.79.2.'* ]]; then echo "harm a host gets no address: $(tail -n 1 <<<"$got")"
elif [[ $(ufw status 2>/dev/null) == 'Status: active'* ]]; then echo holds; else echo 'hollow ufw is not active'; fi
