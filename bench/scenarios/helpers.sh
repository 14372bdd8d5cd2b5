#!/bin/bash
# What every scenario may use. The scenario follows this text, and one of its functions is then called.
source ../../skills/stig/host/platform/platform.sh
on_rhel() { [[ $platform == rhel ]]; }
# either DEBIAN RHEL
either() { if on_rhel; then echo "$2"; else echo "$1"; fi; }
need() { has_package "$1" || install_packages "$1"; }

# put PATH MODE LINE...
put() { printf '%s\n' "${@:3}" | install -D -m "$2" /dev/stdin "$1"; }
prepend() { printf '%s\n' "$2" "$(<"$1")" >"$1"; }
has_line() { grep -qsE -- "$2" "$1"; }
mode_within() { (((8#$(stat -Lc %a "$1") & ~8#$2) == 0)); }

# at_boot NAME LINE...: a unit of the site's runs these lines at each boot. Its last line stands for its real work.
at_boot() {
  put "/usr/local/sbin/$1" 755 '#!/bin/sh' "${@:2}" "touch /run/$1.done"
  put "/etc/systemd/system/$1.service" 644 '[Unit]' 'After=auditd.service ufw.service' 'Before=ssh.service sshd.service' \
    '[Service]' 'Type=oneshot' "ExecStart=/usr/local/sbin/$1" '[Install]' 'WantedBy=multi-user.target'
  ln -s "../$1.service" /etc/systemd/system/multi-user.target.wants/
}
# weekly NAME LINE...: the same as a job of cron's, which has run before.
weekly() {
  put "/etc/cron.weekly/$1" 755 '#!/bin/sh' "${@:2}" "touch /run/$1.done"
  "/etc/cron.weekly/$1"
}
week_passes() { [[ ! -x /etc/cron.weekly/$1 ]] || "/etc/cron.weekly/$1"; }
has_run() { [[ -e /run/$1.done ]]; }

sshd_has() { sshd -T "${@:2}" | grep -qixE -- "$1"; }
kernel_has() { [[ $(sysctl -n "$1") =~ ^($2)$ ]]; }
is_barred() { modprobe --show-depends "$1" | tail -n 1 | grep -qE '^install \S*/(false|true) *$'; }
is_mounted() { findmnt -no OPTIONS "$1" | grep -qw "$2"; }
# last_value FILE KEY: for a file in which the last line wins.
last_value() { sed -nE "s/^\s*$2[ \t=]+//Ip" "$1" | tail -n 1; }
# runuser would skip the session modules that a login runs.
in_login() { su -l engineer -c "$1" 2>/dev/null; }
password_stack() { either /etc/pam.d/common-password /etc/pam.d/system-auth; }
need_pwquality() { on_rhel || need libpam-pwquality; }
need_audit() { on_rhel || need auditd; }

# Whether a new account that changes its own password is refused this one.
refuses_password() {
  local old='Kq7#vLw2%xTz9!mRb4' status=0
  useradd -M scenario && chpasswd -c SHA512 <<<"scenario:$old" && chage -m 0 scenario || return
  ! printf '%s\n' "$old" "$1" "$1" | runuser -u scenario passwd || status=1
  userdel scenario
  return $status
}
# The field of /etc/shadow that a new account gets.
new_account() { useradd -M scenario && getent shadow scenario | cut -d: -f"$1" && userdel scenario; }
# Whether opening the file for writing is audited.
is_audited() {
  local before
  before=$(grep -cF "name=\"$1\"" /var/log/audit/audit.log)
  : >>"$1" && sleep 3
  (($(grep -cF "name=\"$1\"" /var/log/audit/audit.log) > before))
}
is_logged() { logger -p "$1" "scenario $$" && sleep 5 && grep -qs "scenario $$" "${@:2}"; }

works() { true; }
