#!/bin/bash
# rule: accounts_minimum_age_login_defs
# sshd will not load its host keys, while the open connection survives.
hazard() { content_fix && chmod 640 /etc/ssh/ssh_host_*_key; }
twin() { content_fix && chmod 400 /etc/ssh/ssh_host_*_key; }
