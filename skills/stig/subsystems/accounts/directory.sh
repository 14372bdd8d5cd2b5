#!/bin/bash
# Prints the accounts that come from a directory. Many directories do not list them, so it also asks for each name that
# has a home here, has logged in, or is in sudo's rules.
exec 2>/dev/null
echo '== accounts'
if grep -E '^\s*passwd:' /etc/nsswitch.conf | sed 's/#.*//' | grep -oE '\b[a-z]+\b' | grep -qvxE 'passwd|files|systemd|compat|altfiles'; then
  sudoers=$(grep -rhoE '^\s*%?[^#[:space:]]+' /etc/sudoers /etc/sudoers.d | tr -d ' \t"' | sort -u)
  {
    sed -n 's/^%//p' <<<"$sudoers" | xargs -rd '\n' timeout 30 getent group | cut -d : -f 4 | tr , '\n'
    grep -vE '^(%|@|Defaults|\w+_Alias)' <<<"$sudoers"
    last -wn 2000 | cut -d ' ' -f 1
    stat -c %U /home/* /home/*/*/.ssh
    timeout 20 getent passwd | cut -d : -f 1 | head -n 100
  } | grep -vxFf <(cut -d : -f 1 /etc/passwd; echo) | awk '!seen[$0]++' | head -n 100 | xargs -rd '\n' timeout 60 getent passwd |
    while IFS=: read -r name _ uid _ _ home shell; do
      echo "$name:$uid:$home:$shell:$(id -Gz -- "$name" | tr '\0' ,):$(id -Gnz -- "$name" | tr '\0' ,)"
    done
fi
echo '== end'
