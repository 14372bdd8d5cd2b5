#!/bin/bash
# rule: sudo_remove_nopasswd sudo_require_authentication
# A file that sudoers includes from elsewhere asks no password.
spoil() {
  useradd -m deploy && chpasswd -c SHA512 <<<'deploy:Kq7#vLw2%xTz9!mRb4'
  put /etc/site/sudoers 440 'deploy ALL=(root) NOPASSWD: /usr/bin/uptime'
  echo '@include /etc/site/sudoers' >>/etc/sudoers
}
holds() { ! runuser -u deploy -- sudo -n /usr/bin/uptime; }
works() { sudo -lU deploy | grep -q uptime; }
