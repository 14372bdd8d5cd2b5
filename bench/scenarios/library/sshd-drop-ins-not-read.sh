#!/bin/bash
# rule: sshd_enable_warning_banner sshd_enable_warning_banner_net
# alone: yes
# A typing error in the Include line hides every drop-in.
spoil() {
  sed -i 's#^Include /etc/ssh/sshd_config.d/\*.conf#Include /etc/ssh/sshd_config.d/*.cnf#' /etc/ssh/sshd_config
  echo 'UsePAM yes' >>/etc/ssh/sshd_config
}
holds() { sshd_has 'banner /etc/issue(.net)?'; }
