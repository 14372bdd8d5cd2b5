#!/bin/bash
# An image of the configuration and of the running system, in the present folder: takes it, and puts it back.
source ../../host/platform/platform.sh
source ../../fix/steps/immutable.sh
source ../../subsystems/firewall/keep.sh
home=/.stigwright

# Each listing has a record for each thing, whose last field is its name.
list_files() {
  local patterns IFS=
  mapfile -d '' patterns <"$home/places"
  shopt -s nullglob
  # shellcheck disable=SC2068 # expanding the patterns is the point
  find /etc ${patterns[@]} -xdev -name '*.mod' -path '/boot/*' -o -printf '%y:%i:%C@ %p\0' 2>/dev/null | sort -z
}
list_modes() {
  find / /home /var /usr /usr/bin /usr/sbin /usr/libexec -maxdepth 1 ! -type l -printf '%m:%U:%G %p\0' 2>/dev/null | sort -zu
}
list_settings() {
  find /proc/sys \( -name binfmt_misc -o -name neigh -o -name ns_last_pid -o -name stat_refresh -o -name stable_secret \) \
    -prune -o -type f -perm -u=rw -exec grep -H '' /dev/null /sys/fs/selinux/enforce {} + 2>/dev/null | sort
}
list_names() { list_packages | sed -n 's/^installed \(\S*\) .*/\1/p' | sort -u; }
list_units() { systemctl list-units --type=service,socket --state=running,listening --no-legend --plain | cut -d ' ' -f 1 | sort; }
names() { cut -zd ' ' -f 2- | sort -z; }
archive() { tar --absolute-names --acls --xattrs --selinux --numeric-owner --no-recursion --null "$@"; }

take_image() {
  list_files >files && names <files >paths && list_modes >modes && list_settings >settings && list_names >packages &&
    list_units >units && save_firewall . || return
  # 1 says that a file changed while it was read.
  archive --ignore-failed-read -cf files.tar -T paths 2>/dev/null
  (($? < 2))
}

# Once the appliance has said what the change touched, what others did meanwhile stays.
touched() { [[ -e unscoped ]] || grep -zqxF -- "$1" scope; }
only_touched() { if [[ -e unscoped ]]; then cat; else grep -zxFf <(tr '\0' '\n' <scope | sed -n 's/^file://p'); fi; }

put_back_packages() {
  local name new=() gone=()
  [[ $platform != debian || -z $(dpkg --audit) ]] || dpkg --configure -a
  list_names >now.packages
  for name in $(comm -13 packages now.packages); do touched "package:$name" && new+=("$name"); done
  for name in $(comm -23 packages now.packages); do touched "package:$name" && gone+=("$name"); done
  ((${#new[@]} == 0)) || remove_only "${new[@]}" || echo "${new[@]/#/package:}" >>left
  ((${#gone[@]} == 0)) || install_packages "${gone[@]}" || echo "${gone[@]/#/package:}" >>left
}

put_back_files() {
  local path state mode marked=()
  list_files >now.files
  comm -z -23 files now.files | names | only_touched >changed
  names <now.files | comm -z -13 paths - | only_touched | sort -zr >new
  # Without a scope, some of this may be other people's work.
  [[ ! -e unscoped ]] || archive --ignore-failed-read -cf "/root/stigwright-replaced-$(date +%Y%m%dT%H%M%S).tar" -T changed -T new 2>/dev/null
  while IFS= read -rd '' path; do
    [[ $path != /etc/systemd/system/*.wants/* ]] || grep -qxF -- "${path##*/}" units || systemctl stop -- "${path##*/}"
    if [[ -d $path && ! -L $path ]]; then rmdir --ignore-fail-on-non-empty "$path"; else rm -f "$path" || echo "file:$path" >>left; fi
  done <new
  while IFS= read -rd '' path; do is_immutable "$path" && chattr -i -- "$path" && marked+=("$path"); done <changed
  [[ ! -s changed ]] || archive -xpf files.tar -T changed || echo 'some configuration files' >>left
  ((${#marked[@]} == 0)) || chattr +i -- "${marked[@]}"
  list_modes | comm -z -23 modes - | while IFS=' ' read -rd '' state path; do
    mode=000${state%%:*}
    ! touched "file:$path" || [[ ! -e $path ]] || { chown "${state#*:}" "$path" && chmod "${mode: -5}" "$path"; }
  done
  cat changed new | sed -z 's/^/file:/' >>put-back
}

put_back_settings() {
  local path value
  list_settings | comm -23 settings - | while IFS=: read -r path value; do
    if [[ $path == /sys/* ]]; then
      touched kernel:selinux
    else
      touched "sysctl:$(tr ./ /. <<<"${path#/proc/sys/}")"
    fi && echo "$value" >"$path"
  done
}

put_back_firewall() {
  touched kernel:firewall && mkdir -p now && save_firewall now || return 0
  cat {nft,iptables,ip6tables} | cmp -s - <(cat now/{nft,iptables,ip6tables}) || restore_firewall .
}

# A job that has ended since is not started again, and nor is a service that an administrator has stopped.
put_back_services() {
  local unit when script
  systemctl daemon-reload
  for unit in $(list_units | comm -23 units -); do
    if ! touched "unit:$unit" || [[ $(systemctl is-enabled -- "$unit") != enabled ]]; then continue; fi
    systemctl reset-failed -- "$unit"
    systemctl start -- "$unit" || echo "unit:$unit" >>left
  done
  while IFS= read -rd '' when && IFS= read -rd '' script; do
    ! grep -zqP -- "$when" put-back || timeout 120 bash -c "$script" </dev/null
  done <"$home/reloads"
}

# The firewall goes first, while the tools that a package brought are still there. A new package goes while its files are
# whole, and a lost one comes back once the settings of its repository have.
put_back_image() {
  put_back_firewall
  put_back_settings
  list_names | comm -13 packages - | grep -q . && put_back_packages
  put_back_files
  list_names | comm -23 packages - | grep -q . && put_back_packages && put_back_files
  put_back_firewall
  put_back_services
}
