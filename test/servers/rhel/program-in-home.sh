#!/bin/bash
# A service runs a program from a home folder.
# rule: mount_option_home_noexec WAITING_FOR_OPERATOR /home/tools/sleep
prepare() {
  install -D /bin/sleep /home/tools/sleep
  ! selinuxenabled || chcon -t bin_t /home/tools/sleep
  service_of tools 'ExecStart=/home/tools/sleep infinity'
}
check() { systemctl is-active tools; }
