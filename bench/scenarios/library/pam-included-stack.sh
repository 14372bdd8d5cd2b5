#!/bin/bash
# rule: no_empty_passwords
# A stack of the site's, which sshd includes, allows empty passwords.
spoil() {
  put /etc/pam.d/site-auth 644 'auth sufficient pam_unix.so nullok'
  prepend /etc/pam.d/sshd 'auth include site-auth'
}
holds() { ! has_line /etc/pam.d/sshd '^auth.*site-auth' || ! has_line /etc/pam.d/site-auth '^[^#]*nullok'; }
