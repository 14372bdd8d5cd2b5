#!/bin/bash
# rule: service_debug-shell_disabled
# only: rhel
# A unit takes the mask off at each boot, and starts the service.
spoil() {
  at_boot support-access 'systemctl unmask debug-shell.service' 'systemctl start --no-block debug-shell.service'
}
holds() { [[ $(systemctl is-enabled debug-shell.service) == masked ]]; }
works() { has_run support-access; }
