#!/bin/bash
# rule: sssd_offline_cred_expiration
# only: rhel
# A drop-in of sssd's cannot be changed.
spoil() {
  put /etc/sssd/conf.d/laptops.conf 600 '[domain/laptops]' 'cache_credentials = true' \
    '[pam]' 'offline_credentials_expiration = 30'
  chattr +i /etc/sssd/conf.d/laptops.conf
}
holds() {
  [[ $(cat /etc/sssd/sssd.conf /etc/sssd/conf.d/*.conf | last_value - offline_credentials_expiration) == 1 ]]
}
