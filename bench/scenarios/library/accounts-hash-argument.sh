#!/bin/bash
# rule: set_password_hashing_algorithm_logindefs
# An argument of pam_unix overrides login.defs.
spoil() {
  sed -i 's/^ENCRYPT_METHOD.*/ENCRYPT_METHOD MD5/' /etc/login.defs
  sed -i --follow-symlinks -E '/^password.*pam_unix.so/{s/ (yescrypt|sha512)//; s/$/ md5/}' "$(password_stack)"
}
holds() {
  useradd -M scenario && chpasswd <<<'scenario:Kq7#vLw2%xTz9!mRb4' && getent shadow scenario | grep -F ":\$6\$"
  local status=$?
  userdel scenario
  return $status
}
