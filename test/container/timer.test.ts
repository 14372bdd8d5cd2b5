/** The real timer, on a server whose appliance has fallen silent. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { PACKAGE, signal, wayBack } from './way-back.js';

const STATE = `cd /etc; stat -c '%N %a %U' login.defs issue issue.net pam.d/other motd /usr/bin/who; cat login.defs issue issue.net pam.d/other | cksum
  find . /usr/bin -name '*extra*' -o -name '*draft*'; dpkg --audit; dpkg -l | grep -c extra || true
  systemctl is-active cron; sysctl net.ipv4.ip_forward`;
const RECORDED =
  'echo "UMASK 000" >>/etc/login.defs; rm /etc/issue.net; mkdir /etc/extra.d; echo a >/etc/extra.d/a; chmod 700 /usr/bin/who';
const CUT_OFF = `echo "auth required pam_deny.so" >>/etc/pam.d/other; ln -sf /dev/null /etc/issue; chown nobody /etc/motd
  echo b >/etc/extra.conf; systemctl stop cron; sysctl -qw net.ipv4.ip_forward=1; dpkg -i /root/extra.deb`;
/** Its time is up. */
const DUE = 'systemctl stop stigwright-timer; echo 0 >/.stigwright/armed/seconds; rm -f /run/stigwright.heard';
const FIRE = `${DUE}; systemctl start stigwright-timer`;
const FIRED =
  'for _ in {1..900}; do [[ -d /.stigwright/armed || -d /.stigwright/healing ]] || break; sleep 0.1; done; flock /run/stigwright.lock true';

let lab: Lab;
let server: ReturnType<typeof wayBack>;
let before: string;

beforeAll(async () => {
  lab = await Lab.up('container');
  await lab.ssh(`${PACKAGE}\npackage extra`);
});
beforeEach(async () => {
  server = wayBack(lab, { timed: true });
  server.guest.pulse = () => undefined;
  before = await server.sh(STATE);
  return async () => {
    await server.timer.remove();
    server.guest.disconnect();
  };
});
afterAll(() => lab?.close());

async function dieInMidBatch(meanwhile?: string) {
  await server.fix({ script: RECORDED });
  await expect(server.fix({ script: CUT_OFF, meanwhile, dies: true })).rejects.toThrow('died');
  expect(await server.sh(`set +e; ${STATE}`)).not.toBe(before);
}

it("heals in the middle of a batch, and leaves other people's work", async () => {
  await dieInMidBatch(
    'echo "10.0.0.5 db" >>/etc/hosts; echo key >/etc/site.key; systemd-run -qu theirs sleep infinity',
  );
  await server.sh(`${FIRE}; ${FIRED}`);
  expect(await server.sh(STATE)).toBe(before);
  await server.sh('grep -q db /etc/hosts; test -e /etc/site.key; systemctl -q is-active theirs');
  expect(await server.timer.heal(signal)).toEqual([]);
});

it('keeps an edit that was made between two changes of a batch to a file of the second', async () => {
  const batch = server.fix(
    { script: 'echo ours >>/etc/issue.net', meanwhile: 'echo "# theirs" >>/etc/crontab' },
    { script: 'echo "# ours" >>/etc/crontab', dies: true },
  );
  await expect(batch).rejects.toThrow('died');
  expect(await server.timer.heal(signal)).toEqual([]);
  expect([await server.sh('tail -1 /etc/crontab'), await server.sh(STATE)]).toEqual(['# theirs\n', before]);
});

it('keeps a later edit to the same file, and the appliance then finds nothing left to undo', async () => {
  const [applied] = await server.fix({ script: 'echo "# ours" >>/etc/pam.d/su' });
  await server.sh(`sed -i '1i # theirs' /etc/pam.d/su; ${FIRE}; ${FIRED}`);
  expect(await server.sh('grep -E "# (ours|theirs)" /etc/pam.d/su')).toBe('# theirs\n');
  expect(await server.timer.heal(signal)).toEqual([]);
  expect(await server.revert.takeBack(applied, signal)).toMatchObject({ applied: { status: 'ok', resources: [] } });
});

it('overrules a later edit to the very same line, keeps a copy, and says so', async () => {
  await server.fix({ script: 'sed -i "s/^UMASK.*/UMASK 000/" /etc/login.defs' });
  await server.sh('sed -i "s/^UMASK.*/UMASK 007/" /etc/login.defs');
  expect((await server.timer.heal(signal))[0]).toMatch(/later edit of \/etc\/login.defs/);
  expect(await server.sh(STATE)).toBe(before);
  await server.sh(
    'grep -q "UMASK 007" /var/lib/stigwright-undo/replaced/etc/login.defs; rm -r /.stigwright-unhealed-*',
  );
});

it('heals on a full disk', async () => {
  await dieInMidBatch(
    'for size in 1G 64M 4M 256K 4K; do while fallocate -l $size $(mktemp /srv/filler.XXXXXX); do :; done; done 2>/dev/null',
  );
  expect(await server.sh('stat -f -c %a /')).toBe('0\n');
  expect(await server.timer.heal(signal)).toEqual([]);
  expect(await server.sh(`rm /srv/filler.*; ${STATE}`)).toBe(before);
});

it('says so where it fails, and keeps its image', async () => {
  await dieInMidBatch('mount --bind -r /etc/pam.d /etc/pam.d');
  await server.sh(`${FIRE}; ${FIRED}`);
  expect(await server.sh('journalctl -q -p crit -t stigwright')).toContain('Not put back: file:/etc/pam.d/other');
  const [left, where] = await server.timer.heal(signal);
  expect(left).toBe('file:/etc/pam.d/other');
  const kept = /\/\.stigwright-unhealed-\w+/.exec(where)[0];
  await server.sh(`umount /etc/pam.d; tar -xpf ${kept}/image.*/files.tar -C / etc/pam.d/other; rm -r ${kept}`);
  expect(await server.sh(STATE)).toBe(before);
});

it('finishes after it is killed at each of its steps', async () => {
  await dieInMidBatch();
  const hook = readFileSync(new URL('die-at.sh', import.meta.url)).toString('base64');
  const drop = '/etc/systemd/system/stigwright-timer.service.d';
  await server.sh(`${DUE}; cp -a /.stigwright/armed /root/armed
    base64 -d <<<${hook} >/root/die-at.sh; mkdir ${drop}
    printf '[Service]\\nEnvironment=BASH_ENV=/root/die-at.sh\\n' >${drop}/die.conf
    systemctl daemon-reload; systemctl start stigwright-timer; ${FIRED}`);
  const steps = [...new Set((await server.sh('cat /root/steps')).trim().split('\n'))];
  expect(steps.length).toBeGreaterThan(25);
  for (const step of steps) {
    const outcome =
      await server.sh(`systemctl stop stigwright-timer; rm -rf /.stigwright/healed /root/died-at /run/stigwright.heard
      { ${RECORDED}; ${CUT_OFF}; } >/dev/null; cp -a /root/armed /.stigwright; echo '${step}' >/root/die-at
      systemctl reset-failed; systemctl start stigwright-timer; ${FIRED}
      cat /root/died-at; ls -d /.stigwright/*healed; ${STATE}`);
    expect(outcome, step).toBe(`${step}\n/.stigwright/healed\n${before}`);
  }
  await server.sh(`rm -r ${drop}; systemctl daemon-reload`);
  expect(await server.timer.heal(signal)).toEqual([]);
});

it('heals after a power cut, and not before its time is up', async () => {
  await dieInMidBatch();
  await server.sh(
    'echo 15 >/.stigwright/armed/seconds; systemd-run -q --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot -f',
  );
  server.guest.disconnect();
  await expect
    .poll(() => lab.ssh('journalctl -q --list-boots | wc -l; ls /.stigwright').catch(() => ''), {
      timeout: 120_000,
      interval: 500,
    })
    .toMatch(/^2\narmed/);
  // Each login counts as a sign of the appliance.
  await sleep(22_000);
  await server.sh(FIRED);
  expect(await server.sh(STATE)).toBe(before);
});
