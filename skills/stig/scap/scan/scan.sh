#!/bin/bash
# Grades the content on standard input, a gzipped tar of content.xml and perhaps tailoring.xml, and prints the gzipped
# ARF. Arguments go to oscap. The folder is new each time: no fix can have touched the content, and no old result
# can be mistaken for this one.
folder=$(mktemp -d /run/stigwright-scan.XXXXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
cd "$folder" && tar -xzmf - || exit
source ./signed.sh
# oscap unpacks checks that are scripts into /tmp, which a hardened server mounts noexec. It then hands each to a helper
# that comes in another package. Where that is missing, bash stands in.
mkdir bin && ln -s "$BASH" bin/oscap-run-sce-script || exit

# OpenSCAP's threads now and then wait for each other for ever. Reads the scanner's process id from a pipe that ends with
# the scanner. Fails, having ended it, if it has used no time between two looks and each of its threads waits for a lock.
watch_for_deadlock() {
  local scanner now before
  read -r scanner
  while read -rt 5 _; (($? > 128)) && read -r now 2>/dev/null <"/proc/$scanner/stat"; do
    grep -qsv futex "/proc/$scanner/task/"*/wchan
    (($? == 1)) && [[ $now == "$before" ]] && kill -KILL "$scanner" && return 1
    before=$now
  done
  return 0
}

for try in 1 2 3; do
  {
    echo "$BASHPID"
    PATH=$PATH:$folder/bin TMPDIR=$folder exec oscap xccdf eval --skip-valid --results-arf results.xml "$@" content.xml 9>&1 >/dev/null
  } | watch_for_deadlock
  status=${PIPESTATUS[0]} deadlocked=${PIPESTATUS[1]}
  ((deadlocked)) || break
  echo "The scanner deadlocked in try $try." >&2
done
# 2 means that some rule failed.
((status == 0 || status == 2)) || exit "$status"
gzip -1 <results.xml
