#!/bin/bash
# Tries logins with scratch accounts. They exist only in this process's own mount namespace, where /etc is a copy in
# memory, so no real account, tally or password is touched. Its network namespace keeps directory servers out of it.
# The arguments are the accounts' password hash, then three words for each step. See scratch.ts.
[[ ! /proc/self/ns/mnt -ef /proc/1/ns/mnt ]] || exit 1
set -e
hash=$1
shift

mount --rbind /etc /mnt
mount -o remount,bind,ro /mnt
label=
[[ ! -e /sys/fs/selinux/enforce ]] || label=,rootcontext=system_u:object_r:etc_t:s0
mount -t tmpfs -o "mode=755$label" tmpfs /etc
links=() copies=()
for entry in /mnt/*; do
  case ${entry##*/} in
    passwd | group | shadow | gshadow | sub[ug]id | pam.d | security) copies+=("$entry") ;;
    sudoers | nologin | shadow-maint | *- | *.lock) ;;
    *) links+=("$entry") ;;
  esac
done
ln -s -t /etc "${links[@]}"
cp -aL -t /etc "${copies[@]}" 2>/dev/null || [[ -f /etc/shadow ]]
for cache in /run/nscd /var/lib/sss/db /var/spool/mail; do
  [[ ! -d $cache ]] || mount -t tmpfs tmpfs "$cache"
done

# Tallies are private, and nothing waits. A session module that would register or record a login is left out.
sed -i -E -e '/^\s*(#|@|$)/b' -e 's/\s*#.*//' -e '/pam_unix\.so/s/$/ nodelay/' -e 's/(pam_faildelay\.so).*/\1 delay=0/' \
  -e '/pam_faillock\.so/s,$, nodelay dir=/etc/tally,' -e '/pam_tally2\.so/s,$, file=/etc/tally/log,' \
  -e '/^\s*-?session|optional.*pam_exec/{/pam_(umask|limits|env|deny|succeed_if)\.so/!s/\S+\.so.*/pam_permit.so/}' \
  /etc/pam.d/* 2>/dev/null || true
mkdir /etc/tally
cp -rLT /etc/skel /etc/home 2>/dev/null || mkdir -p /etc/home

taken=$(</etc/passwd)$(</etc/group)
# journald keeps no file of its own for ids in this range.
uid=65400
until [[ $taken != *:$uid:* && $taken != *:$((uid + 1)):* && $taken != *:$((uid + 2)):* ]]; do uid=$((uid + 3)); done
printf -v now '%(%s)T' -1
shadow=$(</etc/shadow)
add() {
  echo "stigwright-$1:x:$2:$2::/etc/home:/bin/bash" >>/etc/passwd
  (($2 == 0)) || echo "stigwright-$1:x:$2:" >>/etc/group
  shadow+=$'\n'"stigwright-$1:$3:$((now / 86400 - 2)):0:99999:7:::"
}
add user "$uid" "$hash"
add empty $((uid + 1)) ''
add asker $((uid + 2)) '!'
add root 0 "$hash"

# sudo can run any service's PAM stack under that service's name.
through() {
  echo "Defaults pam_service=$1, targetpw, passwd_tries=1, timestamp_timeout=0, !umask, !lecture, !syslog, !fqdn
ALL ALL=(ALL) ALL" >/etc/sudoers
}
as() { setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"; }

step() {
  case $1 in
    login) through "${2%%:*}" && as $((uid + 2)) sudo -S -p '' -u "stigwright-${2#*:}" true <<<"$3" ;;
    account) through "$2" && sudo -n -u "$3" true ;;
    session) through "$2" && sudo -n -u stigwright-user sh -c "$3" ;;
    shell)
      through "${2%%:*}" || return
      # The C shells take no other option beside -l.
      options=(-lic "$3") && [[ $2 != *csh ]] || options=(-l)
      sudo -n -u stigwright-user env -i HOME=/etc/home TERM=dumb "${2#*:}" "${options[@]}" <<<"$3"
      ;;
    change)
      as "$uid" passwd <<<"$2"$'\n'"$3"$'\n'"$3" || return
      grep -o '^stigwright-user:\$[^$]*\$' /etc/shadow || true
      ;;
    create) useradd -lmN -k /etc/tally -d /etc/new-home stigwright-new; grep ^stigwright-new: /etc/shadow && stat -c 'home %a' /etc/new-home ;;
    unlock) rm -f /etc/tally/* ;;
  esac
}

set +e
for ((at = 0; $# >= 3; at++)); do
  echo "$shadow" >/etc/shadow
  said=$(step "$1" "$2" "$3" 2>&1 </dev/null)
  printf '== %s\n%s\n%s\n' "$at" "$?" "$said"
  shift 3
done
echo '== end'
