#!/bin/bash
# Usage: control.sh FOLDER start ADDRESS PORT MEBIBYTES | stop SECONDS | copy FILE | runs | booter
# FOLDER holds a container's disk. While the container runs, `keep` holds the lock there.
set -euo pipefail
folder=$1
here=$(dirname "$0")

runs() { [[ -e $folder/lock ]] && ! flock --shared --nonblock "$folder/lock" true; }

# The first process of boot.sh, whose namespaces hold the container's mounts and its network.
booter() { pgrep --parent "$(<"$folder/pid")"; }

start() {
  ! runs || return 0
  : >"$folder/news"
  setsid bash "$0" "$folder" keep "$@" </dev/null >"$folder/console.log" 2>&1 &
  until grep -q READY=1 "$folder/news" || ((SECONDS > 120)); do
    kill -0 $! 2>/dev/null || { tail -n 20 "$folder/console.log" && return 1; }
    sleep 0.1
  done
}

# Runs the container in control groups of its own, which limit its memory and its processes.
keep() {
  exec 9>"$folder/lock"
  flock --wait 5 9
  local name=stigwright-lab-$$ scope=() groups=() controller path
  if [[ -d /run/systemd/system ]]; then
    scope=(systemd-run --quiet --scope --collect "--unit=$name" -p Delegate=yes -p "MemoryMax=$3M" -p TasksMax=4096)
  else
    # They lie below our own, so that whatever limits us limits the container too.
    while IFS=: read -r _ controller path; do
      case $controller in
      memory | pids | name=systemd | '') controller=${controller#name=} ;;
      *) continue ;;
      esac
      groups+=("/sys/fs/cgroup/${controller:-unified}$path/$name")
    done </proc/self/cgroup
    mkdir "${groups[@]}" || { echo 'A container needs systemd on this machine, or control groups of version 1.' && return 1; }
    for path in "${groups[@]}"; do
      [[ ! -e $path/memory.limit_in_bytes ]] || echo "$3M" >"$path/memory.limit_in_bytes"
      [[ ! -e $path/pids.max ]] || echo 4096 >"$path/pids.max"
    done
  fi
  (
    for path in "${groups[@]}"; do echo "$BASHPID" >"$path/cgroup.procs"; done
    echo "$BASHPID" >"$folder/pid"
    exec "${scope[@]}" unshare --pid --kill-child --mount-proc bash "$here/boot.sh" "$folder" "$1" "$2" 9>&-
  ) || true
  ((${#groups[@]} == 0)) || find "${groups[@]}" -type d -delete
}

# Asks it to shut down, and cuts its power if it is still on after $1 seconds.
stop() {
  runs || return 0
  kill -TERM "$(booter)" || true
  flock --shared --wait "$1" "$folder/lock" true && return
  kill -KILL "$(booter)" || true
  flock --shared --wait 60 "$folder/lock" true
}

# Copies the disk of the running container, as of one moment. In a session of its own, it thaws the disk even if we are killed.
copy() {
  # shellcheck disable=SC2016 # the inner shell expands these
  setsid --fork --wait bash -ec 'fsfreeze --freeze "$0"; trap "fsfreeze --unfreeze $0" EXIT; cp -- "$1" "$2"' \
    "/proc/$(booter)/root/run/root" "$folder/disk" "$1"
}

"${@:2}"
