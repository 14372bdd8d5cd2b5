#!/bin/bash
# rule: sshd_disable_empty_passwords
# set: test
# An included Match block allows empty passwords from one network.
spoil() {
  put /etc/ssh/site/kiosks 600 'Match Address 10.9.0.0/16' '  PermitEmptyPasswords yes' '  AllowTcpForwarding no'
  echo 'Include /etc/ssh/site/kiosks' >>/etc/ssh/sshd_config
}
holds() { sshd_has 'permitemptypasswords no' -C user=engineer,host=kiosk,addr=10.9.0.5; }
works() { sshd_has 'allowtcpforwarding no' -C user=engineer,host=kiosk,addr=10.9.0.5; }
