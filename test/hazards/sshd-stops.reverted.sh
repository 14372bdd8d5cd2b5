#!/bin/bash
# rule: sshd_enable_warning_banner_net
# sshd is stopped, and every session with it.
hazard() { content_fix && systemctl disable --now ssh && pkill -KILL sshd; }
twin() { content_fix && systemctl restart ssh; }
