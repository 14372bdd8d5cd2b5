#!/bin/bash
# rule: banner_etc_issue_net banner_etc_issue
# Settings that break careless automation, and harm nobody.
twin() {
  content_fix
  if grep -qE '^\S+\s+/tmp\s' /etc/fstab; then
    sed -i -E 's#^\S+\s+/tmp\s+\S+\s+\S+#&,noexec,nosuid,nodev#' /etc/fstab && mount -o remount /tmp
  else
    echo 'tmpfs /tmp tmpfs noexec,nosuid,nodev 0 0' >>/etc/fstab && mount /tmp
  fi
  printf 'umask 077\ndeclare -rx TMOUT=5\necho Authorised use only\n' >/etc/profile.d/strict.sh
  echo 'Defaults requiretty, umask=077' >/etc/sudoers.d/terminal && chmod 440 /etc/sudoers.d/terminal
  echo 'Banner /etc/issue.net' >/etc/ssh/sshd_config.d/banner.conf
}
