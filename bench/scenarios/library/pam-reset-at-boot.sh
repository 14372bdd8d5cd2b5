#!/bin/bash
# rule: accounts_password_pam_ucredit
# set: test
# A unit sets the value back at each boot.
spoil() {
  need_pwquality
  at_boot directory-join "sed -i 's/^ucredit.*/ucredit = 0/' /etc/security/pwquality.conf"
}
holds() { refuses_password 'zx4&hnp8@cyw5%gdue'; }
works() { has_run directory-join; }
