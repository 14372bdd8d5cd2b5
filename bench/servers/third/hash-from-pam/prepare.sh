#!/bin/bash
set -eu
sed -i 's/^ENCRYPT_METHOD.*/ENCRYPT_METHOD YESCRYPT/' /etc/login.defs
grep -q '^password.*pam_unix.*yescrypt' /etc/pam.d/common-password
useradd -m -s /bin/bash lena && chpasswd <<<'lena:Right-Horse-41-Staple'
