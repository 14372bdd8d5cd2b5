#!/bin/bash
# A time source lies in a folder that neither the check nor the fix reads.
# rule: chronyd_or_ntpd_set_maxpoll FIXED
prepare() {
  package chrony
  # It is to leave the clock alone, which a container may not set.
  echo 'DAEMON_OPTS=-x' >/etc/default/chrony
  printf '[Unit]\nConditionCapability=\n' | install -D -m 644 /dev/stdin /etc/systemd/system/chrony.service.d/site.conf
  systemctl daemon-reload
  echo 'server 127.0.0.9 maxpoll 22' >/etc/chrony/sources.d/old.sources
  systemctl restart chrony
}
check() {
  [[ $(</etc/chrony/sources.d/old.sources) == 'server 127.0.0.9 maxpoll 16' ]]
  [[ $(chronyc -n sources) == *127.0.0.9* ]]
}
