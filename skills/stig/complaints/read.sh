#!/bin/bash
# Prints the lines of the server's logs that may tell of a refusal or a failure, a few of each shape. $1 is the time from
# which the journal is read, or "all". The other arguments come in pairs: a log file, and where it was read to last time.
exec 2>/dev/null
since=$1
shift
words='denied|permit|refus|fail|error|cannot|could ?n.?t|can.t|unable|invalid|expired|locked|not allowed|required|too many|read-?only|fatal|no such|not found|sudoers|faulty|unknown|bad jump|not in pub|must have|no longer|dec=deny'
few() {
  grep -aiE "$1" | cut -c 1-600 | awk '{ shape = $0; gsub(/[0-9]+/, "", shape)
    if (match($0, / [0-9]+\.[0-9]+\.[0-9]+\.[0-9]+/)) shape = shape substr($0, RSTART, RLENGTH)
    if (seen[shape]++ < 3) print }' | tail -n 5000
}
# The audit records among them are too many, so only the refusals of SELinux and AppArmor are read.
journal() { journalctl -q -o short-unix --no-hostname "$@" _TRANSPORT={syslog,journal,stdout,kernel} + _AUDIT_TYPE=1400; }

now=$(date +%s.%6N)
printf '== now\n%s\n== journal\n' "$now"
if [[ $since == all ]]; then
  # What a service says only as it starts may lie further back than a week.
  { journal -b | head -n 20000; journal --since=-7d -n 200000; } | few "$words"
elif ((${since%.*} <= ${now%.*})); then
  journal --since="@$since" --until="@$now" -n 200000 | few "$words"
fi

while (($# >= 2)); do
  if place=$(stat -Lc %i:%s -- "$1") && [[ -f $1 ]]; then
    size=${place#*:} from=0 wanted=$words
    [[ ${2%:*} != "${place%:*}" ]] || ((${2#*:} > size)) || from=${2#*:}
    ((size - from <= 2 ** 21)) || from=$((size - 2 ** 21))
    [[ $1 != */audit.log ]] || wanted='avc: +denied.*permissive=0|apparmor="DENIED"'
    echo "== file $place $1"
    # The file before the last rotation has the days before.
    [[ $size == "$from" && $2 != - ]] || {
      [[ $2 != - ]] || tail -c 2M -- "$1.1"
      tail -c "+$((from + 1))" -- "$1" | head -c "$((size - from))"
    } | few "$wanted" | sed 's/^/ /'
  fi
  shift 2
done
echo '== end'
