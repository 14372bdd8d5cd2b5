#!/bin/bash
# rule: service_chronyd_enabled
# only: rhel
# alone: yes
# A drop-in lets the unit start only if a file exists.
spoil() {
  put /etc/systemd/system/chronyd.service.d/standby.conf 644 '[Unit]' 'ConditionPathExists=/etc/primary-node'
}
holds() { systemctl is-active chronyd; }
