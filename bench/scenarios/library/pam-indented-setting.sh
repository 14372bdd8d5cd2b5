#!/bin/bash
# rule: accounts_password_pam_dcredit
# set: test
# A later, indented line overrides the first.
spoil() {
  need_pwquality
  printf 'dcredit = 0\n  dcredit = 0\n' >>/etc/security/pwquality.conf
}
holds() { refuses_password 'Zx&hNp@cYw%GdUe^sJ'; }
