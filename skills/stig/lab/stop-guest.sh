#!/bin/bash
# Shuts the domain $1 down, and cuts its power if it is still on after $2 seconds.
set -euo pipefail
export LC_ALL=C LIBVIRT_DEFAULT_URI=qemu:///system
is() { [[ $(virsh domstate --domain "$1") == "$2" ]]; }

if is "$1" running; then
  virsh --quiet shutdown --domain "$1" --mode acpi
  until is "$1" 'shut off' || ((SECONDS >= $2)); do sleep 1; done
fi
is "$1" 'shut off' || virsh --quiet destroy --domain "$1"
