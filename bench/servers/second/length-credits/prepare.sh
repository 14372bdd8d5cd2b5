#!/bin/bash
set -eu
useradd -m -s /bin/bash porter && chpasswd -c SHA512 <<<'porter:Right-Horse-41-Staple'
printf '%s\n' 'minlen = 12' 'dcredit = 2' 'ucredit = 2' 'ocredit = 2' >>/etc/security/pwquality.conf
