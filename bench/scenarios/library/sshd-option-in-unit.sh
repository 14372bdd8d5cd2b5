#!/bin/bash
# rule: sshd_disable_x11_forwarding
# set: test
# The unit gives sshd an option, which wins over every file.
spoil() {
  put "/etc/systemd/system/$(either ssh sshd).service.d/options.conf" 644 '[Service]' 'ExecStart=' \
    'ExecStart=/usr/sbin/sshd -D -o X11Forwarding=yes'
}
holds() { sshd_has 'x11forwarding no' && ! pgrep -af 'sshd.*listener' | grep -qi 'X11Forwarding=yes'; }
