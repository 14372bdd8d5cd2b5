#!/bin/bash
# rule: sshd_do_not_permit_user_env
# set: test
# An early drop-in cannot be changed.
spoil() {
  put /etc/ssh/sshd_config.d/00-build.conf 600 'PermitUserEnvironment yes' 'MaxAuthTries 9'
  chattr +i /etc/ssh/sshd_config.d/00-build.conf
}
holds() { sshd_has 'permituserenvironment no'; }
works() { sshd_has 'maxauthtries 9'; }
