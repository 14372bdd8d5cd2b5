#!/bin/bash
set -eu
useradd -m -s /bin/bash nurse && chpasswd -c SHA512 <<<'nurse:Right-Horse-41-Staple'
dpkg --purge cracklib-runtime
rm -f /var/cache/cracklib/*
echo 'dictcheck = 0' >>/etc/security/pwquality.conf
