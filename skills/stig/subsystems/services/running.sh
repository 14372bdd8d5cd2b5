#!/bin/bash
# Prints, for each running service, its accounts, programs, open files and configuration, and what that configuration names.
source ../../host/platform/platform.sh
source ./unit-of.sh
exec 2>/dev/null
shopt -s nullglob extglob
declare -A members
for process in /proc/[0-9]*; do
  ! unit_of "$process" || members[$unit]+=" $process"
done

# Many packages put a file in each of these.
shared='/etc/@(*.d|cron*|default|sysconfig|init|systemd|ufw|firewalld|apparmor|selinux|security|ssl|pki|network|NetworkManager|dhcp|ppp|resolvconf|logcheck|X11|xdg|dbus-1|udev|kernel|apt|skel|opt|sv|runit)'

configuration() {
  local name=${unit%%[.@]*} own=() path
  # An interpreter's package says nothing of the service.
  for path; do [[ $path != */@(bin|sbin|systemd/system)/?* || $path == */@(env|?(ba|da)sh|perl|python*|java) ]] || own+=("$path"); done
  for path in /etc/{,default/,sysconfig/}"$name"{,.conf,.cfg} $(package_places /none "${own[@]}") "$@"; do
    # shellcheck disable=SC2053 # it is a pattern
    if [[ $path == /etc/* ]]; then [[ ! -e $path || $path == $shared ]] || echo "$path"
    elif [[ -f $path && $path =~ \.(conf|cfg|cnf|ini|toml|ya?ml|json|xml|properties|env|sh|py|pl|rb|php)$ ]]; then echo "$path"; fi
  done | sort -u
}

for unit in "${!members[@]}"; do
  echo "== service $unit"
  # A pool of workers says no more than its first few.
  read -ra processes <<<"${members[$unit]}"
  processes=("${processes[@]:0:20}")
  awk '/^Uid:/ { print "user", $3 }' "${processes[@]/%//status}"
  find "${processes[@]/%//exe}" "${processes[@]/%//fd}" -maxdepth 1 -type l -lname '/*' -printf '%f %M %l\n' |
    awk '{ kind = $1 == "exe" ? "program" : $2 ~ /^l-w/ ? "writes" : "open"; sub(/^[^\/]*/, ""); if (!seen[$0]++ && n++ < 2000) print kind, $0 }'
  [[ $unit != @(systemd-*|dbus*|*getty*) ]] || continue
  mapfile -t arguments < <({
    cat "${processes[@]/%//cmdline}" | tr '\0' '\n'
    systemctl show -p FragmentPath,EnvironmentFiles,WorkingDirectory,ExecStart -- "$unit"
  } | grep -oP '(?<![\w/.])(/[\w.@+-]+)+' | sort -u)
  mapfile -t places < <(configuration "${arguments[@]}")
  printf 'names %s\n' "${arguments[@]}"
  ((${#places[@]} > 0)) || continue
  printf 'configuration %s\n' "${places[@]}"
  settings=$(find -L "${places[@]}" -maxdepth 4 -type f -size -257k ! -path '*-available/*' -print0 | head -zn 500 | xargs -0r grep -hIvE '^\s*(#|;|//|$)')
  grep -oP '(?<![\w/.:<$}*-])/[\w.@+-]+(/[\w.@+-]+)+' <<<"$settings" | sort -u | head -n 500 |
    while IFS= read -r path; do [[ ! -e $path ]] || echo "names $path"; done
  grep -oiP '^\s*\K[\w.-]*port[\w.-]*[\s=:"]+\d+([\s:,-]+\d+)?' <<<"$settings" | head -n 100 | sed 's/^/port /'
done
echo '== end'
