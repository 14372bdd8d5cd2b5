#!/bin/bash
# rule: sshd_x11_use_localhost
# set: test
# A unit writes a drop-in anew at each boot.
spoil() { at_boot remote-displays 'echo "X11UseLocalhost no" >/etc/ssh/sshd_config.d/00-a-displays.conf'; }
holds() { sshd_has 'x11uselocalhost yes'; }
works() { has_run remote-displays; }
