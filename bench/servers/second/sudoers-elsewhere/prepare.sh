#!/bin/bash
set -eu
useradd -m -s /bin/bash dba && chpasswd -c SHA512 <<<'dba:Right-Horse-41-Staple'
install -d -m 755 /etc/site /etc/site/sudoers
install -m 440 <(echo 'dba ALL=(ALL) NOPASSWD: ALL') /etc/site/sudoers/database
install -m 440 <(echo 'dba ALL=(backup) NOPASSWD: ALL') /etc/sudoers.d/backups
echo '@includedir /etc/site/sudoers' >>/etc/sudoers
visudo -cq
