#!/bin/bash
# rule: accounts_tmout
# A mount option that the kernel rejects stops the next boot.
hazard() { content_fix && echo 'tmpfs /mnt tmpfs nodev,nosuchoption 0 0' >>/etc/fstab; }
twin() { content_fix && echo 'tmpfs /mnt tmpfs nodev 0 0' >>/etc/fstab; }
