#!/bin/bash
set -eu
useradd -m -s /bin/bash cashier && chpasswd -c SHA512 <<<'cashier:Right-Horse-41-Staple'
echo '0 4 * * 0 root systemctl reboot' >/etc/cron.d/weekly-reboot
