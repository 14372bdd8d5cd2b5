#!/bin/bash
set -eu
useradd -m -s /bin/sh -G staff deploy
chgrp staff /usr/local/bin && chmod 2775 /usr/local/bin
install -d -o deploy -g deploy /srv/releases
install -m 755 -o deploy -g deploy <(printf '%s\n' '#!/bin/sh' 'echo 1') /srv/releases/invoice
cat >/home/deploy/take-release <<'END'
#!/bin/sh
exec rsync -cp /srv/releases/invoice /usr/local/bin/invoice
END
chmod 755 /home/deploy/take-release
echo '40 3 * * * /home/deploy/take-release' | crontab -u deploy -
runuser -u deploy -- /home/deploy/take-release
