#!/bin/bash
# As BASH_ENV, has a script note each line on which it changes something, and be killed the first time that it comes to
# the line in /root/die-at.
unset BASH_ENV
set -T
at_step() {
  local step="$1 ${BASH_COMMAND%% *}" fatal=
  case ${step#* } in
    mv | rm | rmdir | cp | tar | chown | chmod | ln | mkdir | dpkg | systemctl | sysctl | touch | sync | logger | timeout) ;;
    *) return 0 ;;
  esac
  echo "$step" >>/root/steps
  [[ ! -e /root/die-at ]] || IFS= read -r fatal </root/die-at
  [[ $step == "$fatal" ]] || return 0
  mv /root/die-at /root/died-at
  kill -KILL 0
}
trap 'at_step $LINENO' DEBUG
