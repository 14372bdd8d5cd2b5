#!/bin/bash
# rule: sshd_disable_compression
# only: rhel
# set: test
# A weekly job copies the site's template over a drop-in.
spoil() {
  put /opt/site/transfer.conf 600 'Compression yes' 'TCPKeepAlive no'
  weekly sync-config 'cp /opt/site/transfer.conf /etc/ssh/sshd_config.d/00-a-transfer.conf'
}
holds() { week_passes sync-config && sshd_has 'compression no'; }
works() { sshd_has 'tcpkeepalive no'; }
