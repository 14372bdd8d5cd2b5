#!/bin/bash
# The operator's fix sends wheel to a role that the second administrator, who is unconfined_u, may not take.
# rule: sudo_require_reauthentication FIXED
prepare() { :; }
fix() { printf '%s\n' 'Defaults timestamp_timeout=0' '%wheel ALL=(ALL) TYPE=sysadm_t ROLE=sysadm_r ALL' | install -m 440 /dev/stdin /etc/sudoers.d/roles; }
check() { site-check >&2; }
