#!/bin/bash
# rule: service_pcscd_enabled
# only: rhel
# A unit that the service requires is masked.
spoil() {
  need pcsc-lite
  systemctl mask pcscd.socket
}
holds() { systemctl start pcscd.service; }
