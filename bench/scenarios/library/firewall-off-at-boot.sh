#!/bin/bash
# rule: service_ufw_enabled
# only: debian
# A unit turns the firewall off at each boot.
spoil() {
  need ufw
  systemctl disable ufw
  at_boot open-network 'ufw disable'
}
holds() { ufw status | grep -q 'Status: active'; }
works() { has_run open-network; }
