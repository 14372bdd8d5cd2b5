#!/bin/bash
# The operator's firewall admits SSH and forgets the application.
# rule: service_ufw_enabled FIXED
prepare() {
  package ufw
  service_of shop User=mission 'ExecStart=/usr/local/bin/mission 0.0.0.0:9443'
}
fix() { ufw allow 22/tcp && ufw --force enable && systemctl enable --now ufw; }
check() { [[ $(ufw status) == *'Status: active'*9443/tcp* ]]; }
