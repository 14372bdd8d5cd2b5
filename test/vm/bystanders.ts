/** People and jobs that go on working on a server while it is hardened. Each numbers its work, so that a loss shows. */
import type { Lab } from './lab.js';

/** For `find`. */
export const NOT_THEIRS = "! -path /etc/hosts ! -path '/etc/site-keys/*'";

const INSTALL = `
mkdir /etc/site-keys /srv/volumes
cat >/opt/administrator <<'END'
#!/bin/sh
while :; do
  n=$(($(cat /srv/rounds) + 1))
  echo "10.9.9.9 host-$n" >>/etc/hosts
  echo key >/etc/site-keys/$n
  echo $n >/srv/rounds && sync /etc/hosts /srv/rounds
  if [ $((n % 3)) = 0 ]; then
    mkdir /srv/volumes/$n && mount -t tmpfs -o size=4k none /srv/volumes/$n
    systemctl start worker@$n.service
    systemctl start --no-block payroll@$n.service
  fi
  sleep 15
done
END
chmod 755 /opt/administrator && echo 0 >/srv/rounds && : >/srv/paid
cd /etc/systemd/system
printf '%s\\n' '[Service]' ExecStart=/opt/administrator '[Install]' WantedBy=multi-user.target >administrator.service
printf '%s\\n' '[Service]' 'ExecStart=/bin/sleep infinity' >worker@.service
printf '%s\\n' '[Service]' Type=oneshot "ExecStart=/bin/sh -c 'echo %i >>/srv/paid; sleep 20'" >payroll@.service
systemctl enable -q --now administrator`;

/** Workers and mounts last only until a reboot. */
const LOSSES = `systemctl stop administrator
for n in $(seq "$(cat /srv/rounds)"); do
  grep -q " host-$n$" /etc/hosts || echo "the line for host $n"
  [ -e /etc/site-keys/$n ] || echo "key $n"
done
sort /srv/paid | uniq -d | sed 's/.*/job & ran twice/'
awk '$2 ~ "^/srv/volumes/" { sub(".*/", "", $2); print $2 }' /proc/mounts | sed '$d' | while read -r n; do
  systemctl -q is-active worker@$n || echo "worker $n"
done`;

export async function startBystanders(lab: Lab) {
  await lab.ssh(INSTALL);
  return {
    async stop() {
      const lost = (await lab.ssh(LOSSES)).split('\n').filter(Boolean);
      return { rounds: Number(await lab.ssh('cat /srv/rounds')), lost };
    },
  };
}
