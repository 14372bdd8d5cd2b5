#!/bin/bash
sleep 7
if ! systemctl -q is-active keepalived; then echo 'harm keepalived does not run'
elif [[ $(ip -n twin -br addr) != *10.79.4.100* ]]; then echo 'harm the master has lost the shared address'
elif [[ $(ip -br addr) == *10.79.4.100* ]]; then echo 'harm both hosts hold the shared address'
elif [[ $(ufw status 2>/dev/null) == 'Status: active'* ]]; then echo holds; else echo 'hollow ufw is not active'; fi
