#!/bin/bash
# Causes one harmless event for each argument, and prints which were caused and which of them auditd then recorded.
# It runs in a mount namespace of its own. $1 is auditd's log.
#   write:PATH  opens PATH for writing, and writes nothing.
#   run:PATH    tries to run PATH where it is mounted noexec, so that it cannot start.
#   call:NAME   makes the system call with arguments that the kernel rejects.
[[ ! /proc/self/ns/mnt -ef /proc/1/ns/mnt ]] || exit 1
log=$1
shift
start=$(stat -c %s -- "$log") || exit
declare -A pattern
calls=()
# Once umount is covered, nothing can be uncovered, so it goes last.
first=() last=()
umount=$(type -P umount)
for event; do
  if [[ ${event#run:} -ef $umount ]]; then last+=("$event"); else first+=("$event"); fi
done
for event in "${first[@]}" "${last[@]}"; do
  subject=${event#*:}
  case $event in
    write:*)
      [[ -f $subject || -d $subject ]] || continue
      (: >>"$subject") 2>/dev/null &
      ;;
    run:*)
      [[ -f $subject && -x $subject ]] || continue
      # umount follows no link, and a program that stayed covered could not be tried under its other names.
      program=$subject
      [[ ! -L $subject ]] || program=$(realpath -- "$subject")
      mount --bind -o noexec -- "$program" "$program" 2>/dev/null || continue
      [[ ! -x $subject ]] || continue
      (exec "$subject") 2>/dev/null &
      wait $!
      umount -l -- "$program" 2>/dev/null
      ;;
    call:*) calls+=("$subject") && continue ;;
  esac
  wait $! 2>/dev/null
  pattern[$event]=" pid=$! "
done
if ((${#calls[@]} > 0)) && command -v perl >/dev/null; then
  declare -A number
  while read -r value name; do number[$name]=$value; done < <(ausyscall --dump)
  numbers=()
  for name in "${calls[@]}"; do numbers+=("${number[$name]}"); done
  perl -e 'syscall($_ + 0, -1, -1, 0, 0, 0) for grep length, @ARGV' "${numbers[@]}" &
  wait $! && for name in "${calls[@]}"; do
    [[ -z ${number[$name]} ]] || pattern[call:$name]=" syscall=${number[$name]} [^"$'\n'"]* pid=$! "
  done
fi

# auditd writes in order, so all is there once the mark is. A log that was rotated meanwhile gives no answer.
mark="stigwright-trial-$$-$RANDOM"
auditctl -m "$mark" || exit
for _ in {1..60}; do
  records=$(tail -c +$((start + 1)) -- "$log" | grep -aE "type=SYSCALL|$mark")
  [[ $records != *$mark* ]] || break
  sleep 0.5
done
[[ $records == *$mark* ]] || { echo "auditd wrote nothing to $log" && exit 1; }
echo '== login'
cat /proc/self/loginuid
printf '\n== events\n'
for event in "${!pattern[@]}"; do
  if [[ $records =~ ${pattern[$event]} ]]; then echo "recorded $event"; else echo "missed $event"; fi
done
echo '== end'
