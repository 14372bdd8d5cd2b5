#!/bin/bash
# rule: chronyd_sync_clock
# only: debian
# The daemon is told to read another file.
spoil() {
  need chrony
  put /etc/chrony/site.conf 644 'server 10.0.2.2' 'makestep 10 3'
  echo 'DAEMON_OPTS="-f /etc/chrony/site.conf"' >/etc/default/chrony
}
holds() { has_line "$(pgrep -a chronyd | grep -om1 '/etc/\S*' || echo /etc/chrony/chrony.conf)" '^makestep 1 -?1$'; }
