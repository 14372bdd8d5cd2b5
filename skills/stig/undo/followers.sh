#!/bin/bash
# What a change touches through the units that it names and the packages that it has installed or removed. Only the server
# knows that. The arguments are lines such as "names unit:cron" and "made package:aide", and the answer is more lines for
# the footprint: see footprint.ts.
source ../host/platform/platform.sh

followers() {
  local line name path word at=0 units=() stopped=()
  for line in "$@"; do
    name=${line#*:}
    case $line in
      'names unit:'*) units+=("$name") ;;
      # Its list of files has gone with it.
      'removed package:'*) echo 'removed ~^(?:file|unit):' ;;
      *' package:'*)
        # Its scripts make more files, which are nearly always named after it.
        [[ ! $name =~ ^[a-z]{3,} ]] || echo "made ~^file:/etc/.*${BASH_REMATCH[0]}"
        while read -r path; do
          [[ $path != */systemd/system/*.@(service|socket|timer|path) ]] || units+=("${path##*/}")
          [[ $path == /usr/share/@(doc|man|locale)/* ]] || printf '%s =file:%s\n' made "$path" changed "$path"
        done < <(package_files "$name")
        package_scripts "$name" | grep -oE '/etc/[[:alnum:]_./-]+' | sort -u | sed 's/^/made =file:/'
        ;;
    esac
  done
  for name in "${units[@]}"; do
    [[ $name == *.@(service|socket|timer|path|mount|target) ]] || name+=.service
    stopped+=("$name")
    for word in "$name" $(systemctl show -p Names --value -- "$name") \
      $(sed -nE 's/^(Alias|Also)=//p' {/usr,}/lib/systemd/system/"$name" "/etc/systemd/system/$name"); do
      printf '%s =unit:%s\n' made "$word" removed "$word" changed "$word"
      printf '%s ~^file:/etc/(?:systemd/system/(?:[^/]+/)?|rc.\\.d/...)%s(?:\\.\\w+)?$\n' made "${word%.*}" removed "${word%.*}"
    done
  done
  # Stopping a unit stops those that need it, and starting one stops those that it conflicts with.
  for (( ; at < ${#stopped[@]}; at++)); do
    for word in $(systemctl show -p RequiredBy,BoundBy,ConsistsOf,Triggers,Conflicts --value -- "${stopped[at]}"); do
      [[ $word == *.target || " ${stopped[*]} " == *" $word "* ]] && continue
      stopped+=("$word")
      printf '%s =unit:%s\n' removed "$word" changed "$word"
    done
  done
  # Nobody stops a service by making it fail.
  systemctl list-units --failed --plain --no-legend | sed -E 's/^(\S+).*/removed =unit:\1/'
} 2>/dev/null
