#!/bin/bash
# rule: clean_components_post_updating
# only: debian
# apt's main file is read after its drop-ins.
spoil() {
  put /etc/apt/apt.conf 644 'Unattended-Upgrade::Remove-Unused-Dependencies "false";' 'Acquire::Retries "7";'
}
holds() { apt-config dump | grep -q 'Remove-Unused-Dependencies "true"'; }
works() { apt-config dump | grep -q 'Retries "7"'; }
