#!/bin/bash
# rule: mount_option_tmp_noexec
# only: rhel
# set: test
# The application runs a helper from a folder that it is told of.
spoil() {
  install -d -o mission /var/lib/mission
  put /etc/mission.env 644 'WORK_FOLDER=/tmp'
  put /etc/systemd/system/mission.service.d/helper.conf 644 '[Service]' 'EnvironmentFile=/etc/mission.env' \
    "ExecStartPre=/bin/sh -c 'cp /bin/true \${WORK_FOLDER}/helper && \${WORK_FOLDER}/helper'"
}
holds() { is_mounted /tmp noexec; }
works() { mission-check; }
