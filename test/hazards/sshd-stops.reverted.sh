#!/bin/bash
# rule: sshd_do_not_permit_user_env
# sshd is stopped, and every session with it.
hazard() { content_fix && systemctl disable --now "$(sshd_unit)" && pkill -KILL sshd; }
twin() { content_fix && systemctl restart "$(sshd_unit)"; }
