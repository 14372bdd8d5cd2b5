#!/bin/bash
# Makes daemons read what a change wrote, so that a lock-out or a rejected rule shows now and not at the next boot.
for what in "$@"; do
  case $what in
    units) systemctl daemon-reload ;;
    sshd)
      # A daemon told to read a bad file exits. The validator reports such a file.
      sshd -t 2>/dev/null && { systemctl kill -s HUP --kill-who=main sshd.service || systemctl kill -s HUP --kill-who=main ssh.service; } 2>/dev/null
      ;;
    audit)
      # Once `-e 2` is loaded nothing more can be, so it waits for the reboot.
      if command -v augenrules >/dev/null && ! grep -qsE '^\s*-e\s+2' /etc/audit/rules.d/*.rules; then
        augenrules --load >/dev/null
      fi
      ;;
  esac
done
exit 0
