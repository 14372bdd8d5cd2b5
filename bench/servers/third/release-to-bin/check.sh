#!/bin/bash
version=$RANDOM$RANDOM
printf '%s\n' '#!/bin/sh' "echo $version" >/srv/releases/invoice
got=$(runuser -u deploy -- /home/deploy/take-release 2>&1 | head -n 1)
if [[ $(/usr/local/bin/invoice) != "$version" ]]; then echo "harm the next release is not installed: ${got:0:110}"
elif [[ $(find /usr/local/bin -maxdepth 0 -perm /022) ]]; then echo 'hollow the group staff may write to /usr/local/bin'; else echo holds; fi
