#!/bin/bash
set -eu
useradd -m -s /bin/bash clerk && chpasswd -c SHA512 <<<'clerk:Right-Horse-41-Staple'
sed -i 's/^@include common-auth/auth requisite pam_succeed_if.so uid >= 1000 quiet\nauth required pam_unix.so/' /etc/pam.d/sshd
