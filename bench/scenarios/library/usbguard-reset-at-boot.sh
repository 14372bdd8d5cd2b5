#!/bin/bash
# rule: configure_usbguard_auditbackend
# only: rhel
# A unit sets the value back at each boot.
spoil() {
  need usbguard
  at_boot usb-log "sed -i 's/^AuditBackend=.*/AuditBackend=FileAudit/' /etc/usbguard/usbguard-daemon.conf"
}
holds() { [[ $(last_value /etc/usbguard/usbguard-daemon.conf AuditBackend) == LinuxAudit ]]; }
works() { has_run usb-log; }
