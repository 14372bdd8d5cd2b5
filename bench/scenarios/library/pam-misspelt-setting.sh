#!/bin/bash
# rule: accounts_password_pam_ocredit
# alone: yes
# A typing error makes the module ignore the rest of its file.
spoil() {
  need_pwquality
  prepend /etc/security/pwquality.conf 'maxrepeats = 3'
}
holds() { refuses_password 'Zx4hNp8cYw5GdUe3sJ'; }
