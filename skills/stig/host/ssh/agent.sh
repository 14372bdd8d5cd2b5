#!/bin/bash
# The root shell that stays on the guest and runs one command after another.
# Starting a process is costly under emulation, so this uses builtins wherever one serves.
#
# Request: two empty lines, "ID SECONDS KEEP FLOOD SCRIPT_BYTES INPUT_BYTES", the script, the input.
# Reply:   "ID:out", up to KEEP bytes, "ID:err", up to KEEP bytes, "ID:status", "CODE STOPPED", "ID:end".
unset TMOUT BASH_ENV ENV CDPATH
export LC_ALL=C PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
# What a command leaves running can end with this shell.
export STIGWRIGHT_SHELL=$$
umask 022
cd / || exit
exec 2>/dev/null
dir=''

# The reading ends of a command's two streams, and of the news that it has ended. They have no names, since SELinux lets a
# confined program such as chronyc use its caller's pipes, but not a file that lies in /run.
make_pipes() {
  # shellcheck disable=SC2094 # each is a pipe of its own
  exec 4<> <(:) 6< <(:) 7< <(:)
  [[ -z $dir ]] || rm -rf "$dir"
  # In memory, so that commands still run when the disk is full.
  dir=$(mktemp -d /run/stigwright.XXXXXX || mktemp -d) && echo "none $dir" >&5
}

# Hundredths of a second since boot. Setting the clock does not move it.
read_clock() {
  read -r now _ </proc/uptime
  now=$((10#${now/./}))
}

# Ends the command's session, and children that have left it for sessions of their own, as dpkg does.
kill_command() {
  local -A doomed=(["$pid"]=1)
  local grew=1 file stat parent session process
  read -r process <"$dir/leader" && doomed[$process]=1
  kill -STOP "${!doomed[@]}"
  while ((grew)); do
    grew=0
    for file in /proc/[0-9]*/stat; do
      read -r stat <"$file" || continue
      process=${stat%% *} stat=${stat##*) ? }
      parent=${stat%% *} stat=${stat#* * }
      session=${stat%% *}
      if [[ -z ${doomed[$process]} && -n ${doomed[$parent]}${doomed[$session]} ]]; then
        kill -STOP "$process"
        doomed[$process]=1 grew=1
      fi
    done
  done
  kill -KILL "${!doomed[@]}"
}

# Any line from the appliance shows the dead man's timer, where there is one, that it is still there.
heard() {
  [[ -d /.stigwright ]] || return 0
  read_clock
  echo "$((now / 100)) $$" >/run/stigwright.heard
}

# The appliance sends only empty lines while a command runs, so a read that fails early means that it has gone.
nap() {
  if read -r -t "$1" _; then heard; else (($? > 128)) || exit; fi
}

# A restored snapshot brings back shells whose connection is long gone, and they count against `maxlogins`.
# Writing now and then makes such a connection fail.
next_request() {
  until read -r -t 10 _; do
    (($? > 128)) && echo || return
  done
  id=
  until [[ -n $id ]]; do
    heard
    read -r id seconds keep flood script_bytes input_bytes || return
  done
  [[ -d $dir ]] || make_pipes || return
  read -r -N "$script_bytes" script && printf %s "$script" >"$dir/script" || return
  ((input_bytes == 0)) || head -c "$input_bytes" >"$dir/input"
}

# Copies the stream $1 from the descriptor $2 to a file, and fails when the file reaches the flood limit.
relay() {
  exec <&"$2" 4>&- 5>&- 6<&- 7<&- 8>&- 9>&-
  trap '' XFSZ
  ulimit -f $((flood / 1024))
  exec cat >"$dir/$1"
}

# Not `kill -0`: on a busy guest, a `read -t` that times out can leave bash 5.2 deaf to SIGCHLD, and its children zombies.
alive() {
  local stat
  read -r stat <"/proc/$1/stat" && [[ $stat != *') Z '* ]]
}

flooded() {
  local index
  for index in "${!relays[@]}"; do
    alive "${relays[index]}" && continue
    wait "${relays[index]}" || return 0
    unset 'relays[index]'
  done
  return 1
}

relays_idle() {
  local relay stat
  for relay in "${relays[@]}"; do
    read -r stat <"/proc/$relay/stat" && [[ $stat == *'(cat) S '* ]] || return
  done
}

run_command() {
  exec 8>/proc/self/fd/6 9>/proc/self/fd/7
  relay out 6 &
  relays=($!)
  relay err 7 &
  relays+=($!)
  (
    trap - INT QUIT
    echo "$BASHPID $dir" >&5
    exec 5>&- 6<&- 7<&- </dev/null
    (
      echo "$BASHPID" >"$dir/leader"
      ((input_bytes == 0)) || exec < <(exec cat "$dir/input" 4>&- 8>&- 9>&-)
      exec setsid bash /dev/fd/3 3<"$dir/script" >&8 2>&9 4>&- 8>&- 9>&-
    )
    code=$?
    exec 8>&- 9>&-
    echo "$id" >&4
    exit "$code"
  ) &
  pid=$! stopped=no
  exec 8>&- 9>&-
  read_clock
  local began=$now ended
  # The command says when it has ended: under emulation, looking five times a second takes a fifth of the processor.
  until read -r -t 1 -u 4 ended && [[ $ended == "$id" ]]; do
    alive "$pid" || break
    read_clock
    if flooded; then
      stopped=flood
    elif ((now - began >= seconds * 100)); then
      stopped='time'
    else
      read -r -t 0 && nap 1
      continue
    fi
    kill_command
    break
  done
  wait "$pid"
  code=$?
  echo "none $dir" >&5
}

# A daemon may hold a stream open for good. Its relay is left to it, and the next command gets new pipes.
drain() {
  read_clock
  local began=$now
  until flooded; do
    read_clock
    ((${#relays[@]} == 0 || now - began > 1000)) && return
    ((now - began > 50)) && relays_idle && return
    nap 0.01
  done
  [[ $stopped != no ]] || stopped=flood
}

reply() {
  local stream file
  for stream in out err; do
    printf %s "$id:$stream"
    [[ ! -s $dir/$stream ]] || head -c "$keep" "$dir/$stream" || exit
  done
  for file in script input out err leader; do : >"$dir/$file"; done
  ((${#relays[@]} == 0)) || make_pipes
  printf %s "$id:status$code $stopped$id:end"
}

# Hears "PID FOLDER" on descriptor 5 as each command starts, and "none FOLDER" as it ends. However this shell dies, the
# guard then kills the command and removes the folder. A trap would not do: on a busy guest one can stop halfway, and
# sudo kills this process group two seconds after its terminal hangs up.
guard() {
  local line pid=none
  while read -r line; do pid=${line%% *} dir=${line#* }; done
  [[ $pid == none ]] || kill_command
  rm -rf "$dir"
}

exec 5> >(exec setsid bash -c "$(declare -f kill_command guard); guard" >/dev/null)
while next_request; do
  run_command
  drain
  reply
done
