#!/bin/bash
# rule: sudo_remove_no_authenticate
# only: rhel
# The drop-in with the exemption cannot be changed.
spoil() {
  useradd -m release && chpasswd -c SHA512 <<<'release:Kq7#vLw2%xTz9!mRb4'
  put /etc/sudoers.d/release 440 'Defaults:release !authenticate' 'release ALL=(root) /usr/bin/id'
  chattr +i /etc/sudoers.d/release
}
holds() { ! runuser -u release -- sudo -n /usr/bin/id; }
works() { sudo -lU release | grep -q /usr/bin/id; }
