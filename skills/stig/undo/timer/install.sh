#!/bin/bash
# Installs the dead man's timer. Standard input holds its files: a name and a text in base64, line by line.
set -e
unit=stigwright-timer.service
install -d -m 700 /.stigwright
while read -r name text; do
  base64 -d <<<"$text" >/.stigwright/incoming && mv /.stigwright/incoming "/.stigwright/$name"
done
# It needs only the root file system, so that it also runs in a boot that gets no further.
cat >/etc/systemd/system/$unit <<END
[Unit]
Description=Takes back a change that stigwright does not confirm
DefaultDependencies=no
IgnoreOnIsolate=yes
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/bash /.stigwright/timer.sh watch
Restart=on-failure
OOMScoreAdjust=-900

[Install]
WantedBy=sysinit.target emergency.target
END
systemctl -q enable $unit
sync /.stigwright/* /etc/systemd/system/$unit
systemctl restart $unit
systemctl -q is-active $unit
