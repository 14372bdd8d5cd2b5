#!/bin/bash
# Starts the system libvirt unless it answers already, with or without systemd.
set -euo pipefail
PATH=$PATH:/usr/sbin

answers() { timeout 60 virsh --connect qemu:///system uri >/dev/null 2>&1; }

# Without systemd a killed daemon can stay as a zombie, so its process id alone proves nothing.
running() {
  local pid status
  pid=$(cat "/run/$1.pid" 2>/dev/null) && status=$(cat "/proc/$pid/stat" 2>/dev/null) && [[ $status == *"($1) "[!Z]* ]]
}

if [[ -d /run/systemd/system ]]; then
  answers || systemctl start virtlogd.socket libvirtd.service
elif ((EUID == 0)); then
  # A daemon that loses a race with another start fails, and the wait below decides.
  running virtlogd || virtlogd --daemon </dev/null >/dev/null 2>&1 || true
  # libvirt waits until each QEMU that ends is reaped, and a container's first process may take seconds over that.
  # Where /dev/kvm is root's alone, it starts dozens to define one guest.
  reaper=$(command -v tini) || true
  running libvirtd || setsid --fork ${reaper:+"$reaper" -s --} libvirtd </dev/null >/dev/null 2>&1
fi

for _ in {1..30}; do
  answers && exit 0
  sleep 1
done
virsh --connect qemu:///system uri
