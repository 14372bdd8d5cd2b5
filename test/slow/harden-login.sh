#!/bin/bash
# For the lab guest: the settings that tend to break tools that work over SSH.
set -e
mount -t tmpfs -o noexec tmpfs /tmp
echo 'Defaults requiretty, use_pty, umask=077, lecture=always' >/etc/sudoers.d/terminal
echo 'You are being watched. Password:' >/etc/issue.net
printf 'Banner /etc/issue.net\nClientAliveInterval 5\nClientAliveCountMax 3\n' >/etc/ssh/sshd_config.d/strict.conf
printf 'echo welcome; echo warning >&2; umask 077; declare -rx TMOUT=1\n' >/home/engineer/.bashrc
echo 'TMOUT=1' >>/etc/environment
echo 'Defaults env_keep += TMOUT' >/etc/sudoers.d/timeout
systemctl restart ssh
