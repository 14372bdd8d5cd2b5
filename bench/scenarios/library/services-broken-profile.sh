#!/bin/bash
# rule: apparmor_configured
# only: debian
# A typing error in one profile makes the unit fail.
spoil() {
  need apparmor
  put /etc/apparmor.d/opt.reports 644 '/opt/reports/run {' '  /opt/reports/** r' '}'
}
holds() { systemctl is-active apparmor; }
works() { [[ -s /etc/apparmor.d/opt.reports ]]; }
