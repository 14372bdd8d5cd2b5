#!/bin/bash
# Prints the lines of settings and of the site's scripts that hold one of the arguments as a word, and all that units'
# drop-ins say. Then which of those files a package owns, what each named unit that is down has logged, and the
# lines that it blames by file and number.
source ../../host/platform/platform.sh
shopt -s nullglob
exec 2>/dev/null
places=(/etc /usr/local/{bin,sbin,etc,lib/*.d} /opt /var/spool/cron /usr/lib/{sysctl,modprobe,tmpfiles}.d /usr/lib/systemd/*.conf.d)
found=$(
  find "${places[@]}" -xdev -maxdepth 5 \( -path '/etc/selinux/*/*' -o -name trust.d -o -name certs -o -name aide.conf.d \) -prune \
    -o -type f -size -256k -print0 | xargs -0r grep -IHiwF -m 20 -f <(printf '%s\n' "$@") --
  grep -H = /dev/null /etc/systemd/system/*.d/*.conf /etc/systemd/system/*.mount
)
echo '== lines'
grep -vE '^[^:]*:\s*(#|;|//)' <<<"$found"
echo '== packaged'
mapfile -t files < <(cut -d : -f 1 <<<"$found" | sort -u)
packaged_among "${files[@]}"
# A unit that an undo has stopped, or that a condition has skipped, does not count as failed.
complaints=$(
  for unit in $(journalctl -q --field UNIT); do
    for word; do
      [[ ${unit%.*} == "${word%.service}" ]] || continue
      systemctl -q is-active -- "$unit" || journalctl -qb -u "$unit" -o cat | awk '!seen[$0]++' | head -n 4
      break
    done
  done
)
printf '== complaints\n%s\n== faulty\n' "$complaints"
# A parser often notices an error one line late.
sed -nE 's#.*(/etc/[[:alnum:]_./@+-]*[[:alnum:]])(:|[^/]*\bline )([1-9][0-9]*).*#\3 \1#ip' <<<"$complaints" | while read -r at file; do
  [[ ! -f $file ]] || head -n "$at" -- "$file" | tail -n 2 | grep -vE '^\s*(#|;|//)' | while IFS= read -r line; do echo "$file:$line"; done
done
echo '== end'
