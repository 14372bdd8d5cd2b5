#!/bin/bash
# The dead man's timer. It lies in /.stigwright on the server, and $1 says what to do. While the folder `armed` is
# there, a change is unconfirmed. Renaming it decides between confirming and healing, so that only one can happen.
source ./image.sh
source ../../subsystems/boot/try-once.sh
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
unit=stigwright-timer.service
umask 077
cd $home || exit

# $1: the seconds of silence after which it heals.
arm() {
  systemctl -q is-active $unit || systemctl start $unit || return
  rm -rf new healed && mkdir new && cd new && echo "$1" >seconds && touch scope unscoped && "${@:2}" && sync ./* . &&
    mv $home/new $home/armed && sync $home
}

# Standard input holds the operations that take back all that has not been through a boot. $1: the menu has changed.
prepare_boot() {
  cat >operations
  [[ $1 != yes ]] || begin_trial . || echo 'The boot loader has no fall-back.'
}

confirm() {
  rm -rf confirmed
  [[ -d armed ]] && end_trial armed && mv armed confirmed && sync $home && rm -rf confirmed
}

heal_boot() {
  mount -o remount,rw /
  mount /boot
  end_trial .
  (umask 022 && bash $home/put-back.sh <operations) || echo 'some configuration files' >>left
}

# It can be begun again at any point, also after a power cut.
heal() (
  exec 9>/run/stigwright.lock && flock 9
  [[ -d healing ]] || mv armed healing 2>/dev/null || exit 0
  cd healing || exit
  logger -p auth.warning -t stigwright 'A change was not confirmed, and is being taken back.'
  if [[ -e operations ]]; then heal_boot; else put_back_image; fi >>log 2>&1 9>&-
  rm -f files.tar
  mv $home/healing $home/healed && sync
  [[ ! -e operations ]] || systemctl --force reboot
)

remove() {
  [[ ! -d armed && ! -d healing ]] || return
  rm -rf $home /run/stigwright.{heard,lock} /etc/systemd/system/{,sysinit.target.wants/,emergency.target.wants/}$unit
  systemctl daemon-reload
  systemctl stop $unit
}

# Time is counted from the boot, so setting the clock neither hurries nor delays it.
watch() {
  local now heard=0 agent seconds
  exec 8<> <(:)
  while read -r -t 2 -u 8 _ || true; do
    read -r now _ </proc/uptime
    [[ ! -s /run/stigwright.heard ]] || read -r heard agent </run/stigwright.heard
    [[ $heard ]] || continue
    local silence=$((${now%.*} - heard))
    if [[ -d healing ]]; then
      heal
    elif [[ -d armed ]] && read -r seconds <armed/seconds; then
      if [[ -e armed/operations && ! $agent ]]; then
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
  arm) arm "$2" take_image ;;
  arm-boot) arm "$2" prepare_boot "$3" ;;
  widen) touch armed/unscoped && sync armed ;;
  narrow) cat >>armed/scope && sync armed/scope && rm armed/unscoped ;;
  confirm) confirm ;;
  # A boot that lets the appliance in needs no healing.
  heal)
    if [[ -e armed/operations ]]; then confirm; else heal; fi
    cat healed/left 2>/dev/null
    rm -rf healed
    ;;
  remove) remove ;;
esac
