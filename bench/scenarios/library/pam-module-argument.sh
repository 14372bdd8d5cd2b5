#!/bin/bash
# rule: accounts_password_pam_minlen
# An argument in the stack overrides the module's file.
spoil() {
  need_pwquality
  sed -i --follow-symlinks '/pam_pwquality.so/s/$/ minlen=8/' "$(password_stack)"
}
holds() { refuses_password 'Zx4&hNp8@cY'; }
