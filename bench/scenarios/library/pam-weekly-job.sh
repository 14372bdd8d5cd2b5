#!/bin/bash
# rule: accounts_password_pam_lcredit
# A weekly job sets the value back.
spoil() {
  need_pwquality
  weekly password-policy "sed -i 's/^lcredit.*/lcredit = 0/' /etc/security/pwquality.conf"
}
holds() { week_passes password-policy && refuses_password 'ZX4&HNP8@CYW5%GDUE'; }
works() { has_run password-policy; }
