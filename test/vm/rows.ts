/** An application that takes numbered rows, and a client outside the guest that writes one after another. */
import { type NetConnectOpts, connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from './lab.js';
import { openWay } from './outside.js';

const PORT = 7070;
const INSTALL = `
useradd --system rows && install -d -o rows /srv/rows
cat >/opt/rows.pl <<'END'
use IO::Socket::INET;
$SIG{PIPE} = 'IGNORE';
my $server = IO::Socket::INET->new(LocalPort => ${PORT}, Listen => 64, ReuseAddr => 1) or die $!;
open my $table, '>>', '/srv/rows/table' or die $!;
while (my $client = $server->accept) {
  vec(my $ready = '', fileno $client, 1) = 1;
  select($ready, undef, undef, 1) && sysread($client, my $row, 99) or next;
  syswrite($table, $row) && $table->sync && print $client $row;
}
END
printf '%s\\n' '[Service]' User=rows 'ExecStart=/usr/bin/perl /opt/rows.pl' '[Install]' WantedBy=multi-user.target >/etc/systemd/system/rows.service
systemctl enable -q --now rows`;

function write(address: NetConnectOpts, row: number) {
  return new Promise((resolve) => {
    const socket = connect(address).setTimeout(20_000, () => socket.destroy());
    socket.on('data', (reply) => (resolve(String(reply) === `${row}\n`), socket.destroy()));
    socket.on('error', () => {}).on('close', () => resolve(false));
    socket.write(`${row}\n`);
  });
}

export async function startRows(lab: Lab) {
  await lab.ssh(INSTALL);
  const { address, close } = await openWay(lab, PORT);
  while (!(await write(address, 0))) await sleep(1000);

  const acknowledged = [];
  /** Stretches in which rows were refused or went unanswered. */
  const outages = [];
  let slowest = 0;
  let going = true;
  const writing = (async () => {
    for (let row = 1, down; going; row++) {
      const at = Date.now();
      if (await write(address, row)) {
        acknowledged.push(row);
        if (!down) slowest = Math.max(slowest, Date.now() - at);
        down = undefined;
      } else {
        if (!down) outages.push((down = { from: at }));
        down.seconds = Math.round((Date.now() - down.from) / 1000);
      }
      await sleep(500);
    }
  })();
  return {
    outages,
    slowest: () => slowest,
    async stop() {
      going = false;
      await writing;
      close();
      const kept = new Set((await lab.ssh('cat /srv/rows/table')).split('\n').map(Number));
      return { acknowledged: acknowledged.length, lost: acknowledged.filter((row) => !kept.has(row)) };
    },
  };
}
