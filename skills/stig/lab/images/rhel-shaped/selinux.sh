#!/bin/bash
# Debian's whole policy, enforcing, under the name that RHEL's has. The operator is staff_u.
set -euo pipefail
for folder in /etc/selinux /var/lib/selinux; do mv $folder/{default,targeted}; done
printf '%s\n' SELINUX=enforcing SELINUXTYPE=targeted >/etc/selinux/config
echo 'engineer:staff_u:s0-s0:c0.c1023' >/var/lib/selinux/targeted/active/seusers.local
semodule --noreload --store targeted --install /recipe/lab.cil 2>&1 | { grep -vE "get_home_dirs|user sddm" || true; }
setfiles -F -e /proc -e /dev -e /sys /etc/selinux/targeted/contexts/files/file_contexts /
