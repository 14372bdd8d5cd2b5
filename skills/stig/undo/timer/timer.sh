#!/bin/bash
# The dead man's timer. It lies in /.stigwright on the server, with the engine, and $1 says what to do. While the folder
# `armed` is there, a change is unconfirmed. Renaming it decides between confirming and healing, so that only one can happen.
# It holds the file `operations` for what is on record, and a numbered folder with an image for each part that is not.
# shellcheck disable=SC2154 # the engine has `reserve`
source ./image.sh
source ../../subsystems/boot/try-once.sh
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
unit=stigwright-timer.service
umask 077
cd $home || exit

add_image() (
  read -r now _ </proc/uptime
  rm -rf taking && mkdir taking && cd taking && take_image && sync ./* . && cd .. &&
    mv -T taking "image.$(printf %012d "$((10#${now/./}))")" && sync .
)

# $1: the seconds of silence after which it heals.
arm() {
  systemctl -q is-active $unit || systemctl start $unit || return
  # Healing has to write, and a change may fill the disk.
  [[ $(stat -c %s "$reserve" 2>/dev/null) == $((32 << 20)) ]] || fallocate -l 32M "$reserve" || head -c 32M /dev/urandom >"$reserve" || return
  forget_healing >/dev/null
  rm -rf new && mkdir new && cd new && echo "$1" >seconds && : >operations && "${@:2}" && sync ./* . &&
    mv $home/new $home/armed && sync $home
}

# Standard input holds the operations that take back all that has not been through a boot. $1: the menu has changed.
prepare_boot() {
  cat >operations && touch boot || return
  [[ $1 != yes ]] || begin_trial . || echo 'The boot loader has no fall-back.'
}

# Standard input holds the operations. The images stay only for files of which the appliance has no earlier version.
record() {
  local image
  cat >incoming && sync incoming || return
  for image in image.*; do
    [[ -d $image ]] || continue
    grep -zA1 -x lost incoming | sed -zn 's/^file:.*/changed =&\nremoved =&\n/p' | tr -d '\0' >"$image/narrow"
  done
  mv incoming operations && sync . || return
  for image in image.*; do
    if [[ -s $image/narrow ]]; then mv "$image/narrow" "$image/footprint"; else rm -rf "$image"; fi
  done
}

# An exit status of 3 says that the timer has fired.
while_armed() {
  exec 9>/run/stigwright.lock && flock 9
  cd armed 2>/dev/null || exit 3
  make_room
  # SELinux would deny the lock's descriptor to a confined tool.
  "$@" 9>&-
}

expect() {
  local images=(image.*)
  cat >>"${images[-1]}/footprint" && sync "${images[-1]}/footprint"
}

# An exit status of 4 says that the boot menu is still the trial's.
confirm() {
  rm -rf confirmed
  [[ -d armed ]] && { end_trial armed || return 4; } && mv armed confirmed && sync $home && rm -rf confirmed
}

# Has each service read the files that have gone back.
reload_after() {
  local when script
  while IFS= read -rd '' when && IFS= read -rd '' script; do
    ! cat "$@" | grep -zqP -- "$when" || timeout 120 bash -c "$script" </dev/null >&2
  done <"$home/reloads"
}

# Takes back the newest part first, and prints what is left. A list is made once, since carrying it out hides its reasons.
take_back() {
  local image
  for image in $(find "$PWD" -maxdepth 1 -name 'image.*' | sort -r); do
    [[ ! -e $image/done ]] || continue
    until [[ -e $image/operations ]] || (cd "$image" && plan_from_image >planned && sync planned && mv planned operations); do
      make_room || { echo 'what the last change did, since the image of the server cannot be read' && continue 2; }
    done
    (umask 022 && put_back <"$image/operations") | grep . || touch "$image/done"
  done
  # A file that the appliance has no version of has come from an image.
  (umask 022 && put_back <operations) | grep -vxFf <(cat /dev/null image.*/operations | grep -zA1 -x copy | tr '\0' '\n')
  [[ -e boot ]] || reload_after operations image.*/operations
} 2>>log

# It can be begun again at any point, also after a power cut. The folder's last name says how it went, since renaming works
# on a full disk too.
heal() (
  local left try
  exec 9>/run/stigwright.lock && flock 9
  [[ -d healing ]] || mv armed healing 2>/dev/null || exit 0
  make_room
  cd healing || exit
  logger -p auth.warning -t stigwright 'A change was not confirmed, and is being taken back.'
  [[ ! -e boot ]] || { mount -o remount,rw /; mount /boot; end_trial .; }
  shopt -s nullglob
  for try in 1 2 3; do
    left=$(take_back 9>&-)
    # Others' edits that gave way are named only by the try that met them.
    grep "^somebody's" <<<"$left" >>overruled
    grep -qvE "^somebody's|^$" <<<"$left" || break
    sleep "$try"
  done
  left=$(sort -u - overruled <<<"$left" | grep .)
  if [[ $left ]]; then
    make_room
    echo "$left" >left
    logger -p auth.crit -t stigwright "A change was taken back only in part. Not put back: ${left//$'\n'/, }"
    mv $home/healing $home/unhealed
  else
    mv $home/healing $home/healed && rm -rf image.* operations
  fi
  sync -f $home
  [[ ! -e boot ]] || systemctl --force reboot
)

# After a healing that failed, its images and lists are all that is known of how the server was. They are never deleted.
forget_healing() {
  local kept
  rm -rf healed
  [[ -d unhealed ]] || return 0
  kept=$home-unhealed-$(date +%Y%m%dT%H%M%S)
  grep . unhealed/left || echo 'something that could not be written down, since the disk is full'
  mv unhealed "$kept" && echo "(the earlier files and the timer's log are in $kept)"
}

remove() {
  [[ ! -d armed && ! -d healing && ! -d unhealed ]] || return
  rm -rf $home /run/stigwright.{heard,lock} /etc/systemd/system/{,sysinit.target.wants/,emergency.target.wants/}$unit
  rmdir --ignore-fail-on-non-empty /etc/systemd/system/{sysinit,emergency}.target.wants
  systemctl daemon-reload
  systemctl stop $unit
}

# Time is counted from the boot, so setting the clock neither hurries nor delays it. Silence counts from the timer's own
# start at the earliest, since a container's uptime may be that of its host.
watch() {
  local now heard agent seconds pause=0
  read -r heard _ </proc/uptime && heard=${heard%.*}
  exec 8<> <(:)
  while read -r -t $pause -u 8 _ || pause=2; do
    read -r now _ </proc/uptime
    [[ ! -s /run/stigwright.heard ]] || read -r heard agent </run/stigwright.heard
    [[ $heard ]] || continue
    local silence=$((${now%.*} - heard))
    if [[ -d healing ]]; then
      heal
    elif [[ -d armed ]] && read -r seconds <armed/seconds; then
      if [[ -e armed/boot && ! $agent ]]; then
        [[ ! -L /run/systemd/units/invocation:emergency.service && $(</proc/cmdline) != *stigwright.fallback* ]] || seconds=0
      fi
      ((silence >= seconds)) || continue
      # The shell of an appliance that is cut off may still be running the change. Its guard ends that.
      [[ $agent ]] && grep -qs ':uid=' "/proc/$agent/cmdline" && kill -KILL "$agent" && sleep 3
      heal
    elif ((silence > 3600)) && [[ ! -d healed ]]; then
      remove
    fi
  done
}

case $1 in
  watch) watch ;;
  arm) arm "$2" add_image ;;
  arm-boot) arm "$2" prepare_boot "$3" ;;
  image) while_armed add_image ;;
  expect) while_armed expect ;;
  record) while_armed record ;;
  confirm) confirm ;;
  # A boot that lets the appliance in needs no healing.
  heal)
    if [[ -e armed/boot ]]; then confirm; else heal; fi
    [[ ! -d healing && ! -d armed ]] && forget_healing
    ;;
  remove) remove ;;
esac
