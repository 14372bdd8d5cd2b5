#!/bin/bash
# rule: disable_ctrlaltdel_reboot
# set: test
# A unit file of the site's lies where the mask must go.
spoil() { put /etc/systemd/system/ctrl-alt-del.target 644 '[Unit]' 'Requires=reboot.target' 'AllowIsolate=yes'; }
holds() { [[ $(systemctl show -P LoadState ctrl-alt-del.target) == masked ]]; }
