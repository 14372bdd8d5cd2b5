#!/bin/bash
# Looks a little way into each of these folders, and prints who has made files there, as "UID GID FOLDER", where GID is
# the group that a new file would get by inheritance, or "-". A folder with a default ACL is left out: it overrules umask.
echo '== writers'
for place; do
  [[ -d $place ]] || continue
  find -H "$place" -xdev -maxdepth 3 \( -type f -printf '%U %h\n' -o -type d -printf '%U %p\n' \) 2>/dev/null | head -n 5000 |
    awk '!seen[$1]++' | while read -r uid folder; do
    [[ $(find "$folder" -maxdepth 0 -exec ls -d -l {} +) != ??????????+* ]] || continue
    if [[ -g $folder ]]; then echo "$uid $(stat -c %g "$folder") $place"; else echo "$uid - $place"; fi
  done
done
echo '== end'
