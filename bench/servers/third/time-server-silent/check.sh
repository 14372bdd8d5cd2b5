#!/bin/bash
for _ in 1 2 3 4; do
  if ip netns exec plc /root/ask-time 2>/dev/null; then
    if systemctl -q is-active chrony; then echo holds; else echo 'hollow chrony does not keep the time'; fi
    exit
  fi
  sleep 2
done
echo "harm the other host gets no time; ntpsec is $(systemctl is-active ntpsec) and chrony $(systemctl is-active chrony)"
