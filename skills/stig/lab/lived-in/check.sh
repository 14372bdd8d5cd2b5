#!/bin/bash
# Runs inside the lived-in guest, and does what its people, jobs and peer do. It shares nothing with stigwright's guards.
# With `--days-later N`, it first lets that many days pass, which only `lab reset` takes back.
# shellcheck disable=SC2317 # `try` calls the functions
set -u
if (($# > 0)) && ! [[ $# == 2 && $1 == --days-later && $2 =~ ^[1-9][0-9]{0,3}$ ]]; then
  echo 'Usage: lived-in-check [--days-later N]' >&2 && exit 2
fi
cd / || exit
server=192.168.77.1
item=check-$RANDOM-$RANDOM
status=0

try() {
  if said=$("${@:2}" 2>&1); then echo "works: $1"; else echo "BROKEN: $1: $said" && status=1; fi
}
as() {
  local home
  home=$(getent passwd "$1" | cut -d : -f 6)
  setpriv --reuid="$1" --regid="$1" --init-groups env -i HOME="$home" PATH=/usr/bin:/bin "${@:2}"
}
on_peer() {
  nsenter --net=/run/netns/peer setpriv --reuid=peer --regid=peer --clear-groups \
    env -i HOME=/var/lib/peer PATH=/usr/bin:/bin timeout 120 "$@"
}
# Succeeds if the command $2... does, and prints the text $1.
says() {
  local output
  output=$("${@:2}") && [[ $output == *"$1"* ]] && return
  echo "\"$1\" is not in: ${output:0:200}" && return 1
}
# Tries the command $2... for $1 seconds.
within() {
  local end=$((SECONDS + $1))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < end)) || { "${@:2}"; return; }
    sleep 1
  done
}

order() { read -r -t 20 reply </dev/tcp/10.0.2.15/8443 && [[ $reply == taken ]]; }
fetch() { on_peer curl --silent --show-error --fail "$@"; }
login() { on_peer ssh -F /var/lib/peer/ssh_config "$@"; }
dump() { as postgres /usr/local/bin/nightly-dump && pg_restore -f - /var/backups/postgresql/orders.dump | grep -F "$item"; }
logged() { logger -p auth.info "$item" && within 20 grep -q "$item" /var/log/auth.log; }

pass_days() {
  systemd-detect-virt --quiet --container || { date -s "+$1 days"; return; }
  # A container's clock is its host's, so the days of each password's last change and each account's end move back.
  # A last change of 0 is no date: it demands a new password.
  local user changed ends
  while IFS=: read -r user _ changed _ _ _ _ ends _; do
    ((${changed:-0} <= $1)) || chage --lastday $((changed - $1)) "$user" || return
    ((${ends:-0} <= $1)) || chage --expiredate $((ends - $1)) "$user" || return
  done <<<"$(</etc/shadow)"
}

# Cron itself runs them, in its next minute, since it refuses the jobs of an account that has expired.
run_jobs() {
  local done=/run/lived-in-jobs table=/etc/cron.d/lived-in-check outcome=0
  rm -rf "$done" && install -d -m 1777 "$done"
  { cat /etc/cron.d/nightly-{backup,dump} && sed -E 's/^([^# ]+ +){5}/&monitor /' /var/spool/cron/crontabs/monitor; } |
    sed -nE "s,^([^# ]+ +){5}(\S+) .*,& \&\& touch $done/\2,; T; s,^(\S+ +){5},* * * * * ,p" |
    install -m 644 /dev/stdin "$table"
  within 180 ls "$done"/{archiver,postgres,monitor} || outcome=1
  rm -r "$table" "$done"
  return "$outcome"
}

restart() {
  local unit
  for unit in rsyslog cron ssh slapd nslcd 'postgresql@*' orders nginx mission; do systemctl restart "$unit" || return; done
}

if (($# > 0)); then
  try "$2 days pass" pass_days "$2"
  try "cron runs the site's jobs" run_jobs
  # Setting the clock starts logrotate's own timer, whose run holds the lock.
  try 'the logs rotate' logrotate --force --wait-for-state-lock /etc/logrotate.conf
  try 'the services restart' restart
fi
# The services may only just have started.
within 60 as postgres pg_isready &>/dev/null
within 60 says 0.0.0.0:8443 ss -Hltn &>/dev/null

try "dayshift's password and sudo" as dayshift sudo -kS true </root/dayshift-password
try "oncall's key and sudo" as oncall ssh -n -i /home/oncall/.ssh/key -o StrictHostKeyChecking=no -o BatchMode=yes 127.0.0.1 sudo -n true
try 'the application' order
try 'the backup' as archiver /usr/local/bin/nightly-backup
try 'the log reader' as monitor /usr/local/bin/count-orders
try "the site's copy of sshd_config" test -L /etc/ssh/sshd_config
try "D-Bus's launch helper" as messagebus test -x /usr/lib/dbus-1.0/dbus-daemon-launch-helper -a -u /usr/lib/dbus-1.0/dbus-daemon-launch-helper
try "the peer's traffic" systemctl is-active peer.service
try 'the web pages, from the peer' says Welcome fetch "http://$server/"
try 'an order through the web server' says taken fetch --data '' "http://$server/orders/$item"
try 'that order in the database, from the peer' says "$item" on_peer psql -XwAt -h "$server" -U branch -c "select item from orders where item = '$item'" orders
try 'that order in the nightly dump' dump
try "that order in the web server's log" within 20 grep -q "$item" /var/log/nginx/access.log
try 'the system log' logged
try "the peer's login" says courier login -n courier@server id -un
try 'the directory, from the peer' says 'uidNumber: 20001' on_peer ldapsearch -xLLL -H "ldap://$server" -b dc=lab,dc=test uid=netadmin
try "netadmin's login, and sudo with the directory's password" says root login netadmin@server sudo -kS id -un <<<"$(</root/netadmin-password)"
exit "$status"
