import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { SshGuest } from '../../skills/stig/host/ssh/index.js';
import { LAB_FOLDER, NEVER } from '../../skills/stig/lab/host.js';
import { Lab } from '../vm/lab.js';

const BOOT_ID = 'cat /proc/sys/kernel/random/boot_id';
const PATIENCE = { timeout: 120_000, interval: 500 };

let lab: Lab;
beforeAll(async () => void (lab = await Lab.up('container')));
afterAll(() => lab?.close());

/** After our connection has ended, which it would otherwise cut. */
const soon = (command: string) =>
  lab.ssh(`systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1ms ${command}`);

/** Runs a script as root on the container or its clone, without the lab's help. */
function rootOn(host: string) {
  const guest = new SshGuest({ ...lab.config.stig.ssh, host }, '.');
  onTestFinished(() => guest.disconnect());
  return async (script: string) => (await guest.run({ script, seconds: 60 }, NEVER)).stdout.toString();
}

it('boots whole, with its periodic timers on and no hypervisor in its config', async () => {
  expect(await lab.ssh('systemctl is-system-running; systemctl is-active cron')).toBe('running\nactive\n');
  const timers = await lab.ssh('systemctl list-timers --no-legend');
  for (const name of ['apt-daily', 'logrotate', 'systemd-tmpfiles-clean']) expect(timers).toContain(`${name}.timer`);
  expect(lab.config.stig.vm).toBeUndefined();
});

it("gives its root none of this machine's users, and a disk of its own", async () => {
  expect((await lab.ssh('cat /proc/self/uid_map')).trim().split(/\s+/)).toEqual(['0', '1048576', '65536']);
  expect(Number(await lab.ssh('df --output=size -B 1G / | tail -n 1'))).toBe(4);
});

it('reboots with a new boot id, its files, and an uptime of its own', async () => {
  const before = await lab.ssh(`touch /root/kept; ${BOOT_ID}`);
  const asked = Date.now();
  await soon('systemctl reboot');
  await vi.waitFor(async () => expect(await lab.ssh(BOOT_ID)).not.toBe(before), PATIENCE);
  const uptime = parseFloat(await lab.ssh('test -f /root/kept && cat /proc/uptime'));
  expect(uptime).toBeLessThan((Date.now() - asked) / 1000 + 1);
});

it('stays off after poweroff, until `lab up`', async () => {
  await lab.ssh('touch /root/before-off');
  await soon('systemctl poweroff');
  const clone = async () => (await lab.cli(['lab', 'clone', lab.container])).stderr;
  await vi.waitFor(
    async () => expect((await lab.cli(['lab', 'ssh', 'true'])).stderr).toContain('ECONNREFUSED'),
    PATIENCE,
  );
  await vi.waitFor(async () => expect(await clone()).toContain('is off'), PATIENCE);
  await lab.must(['lab', 'up']);
  expect(await lab.ssh('ls /root')).toContain('before-off');
});

it('is cloned as it is, and goes its own way from then on', async () => {
  await lab.ssh('echo shared >/root/note');
  await lab.must(['lab', 'clone', lab.container]);
  const onClone = rootOn(lab.config.stig.clone.host);
  expect(await onClone('echo changed >>/root/note; cat /root/note')).toBe('shared\nchanged\n');
  expect(await onClone(BOOT_ID)).not.toBe(await lab.ssh(BOOT_ID));
  expect(await lab.ssh('cat /root/note')).toBe('shared\n');
  await lab.must(['lab', 'clone', lab.container, '--delete']);
  await expect(rootOn(lab.config.stig.clone.host)('true')).rejects.toThrow('ECONNREFUSED');
});

it('reaches its peers and is reached by them, and has no route out', async () => {
  const peer = await lab.peer();
  expect((await peer.run('head -c 7 </dev/tcp/10.0.2.15/22')).stdout).toBe('SSH-2.0');
  peer.spawn('exec socat TCP-LISTEN:514,fork "EXEC:echo hello"');
  await vi.waitFor(
    async () => expect(await lab.ssh(`bash -c 'cat </dev/tcp/${peer.address}/514'`)).toBe('hello\n'),
    PATIENCE,
  );
  expect(await lab.ssh('ip route')).toMatch(/^10\.0\.2\.0\/24 [^\n]*\n$/);
});

it('installs a package with what it needs, and names one that Debian lacks', async () => {
  await lab.install('jq');
  expect(await lab.ssh("jq -n 1+1; dpkg-query -W -f '${db:Status-Status}' libjq1")).toBe('2\ninstalled');
  await lab.install('jq');
  await expect(lab.install('no-such-package')).rejects.toThrow('Unable to locate package no-such-package');
  await expect(lab.install('j*')).rejects.toThrow('cannot name a package');
});

it('is cut off by its own firewall, and is pristine again after a reset', async () => {
  const peer = await lab.peer();
  await rootOn('127.0.0.1')(`touch /root/litter
    nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; }
      add rule inet cut in iifname != lo tcp dport 22 tcp flags syn reject with tcp reset'`);
  expect((await lab.cli(['lab', 'ssh', 'true'])).code).not.toBe(0);
  expect((await peer.run(': </dev/tcp/10.0.2.15/22')).stderr).toContain('Connection refused');
  await lab.reset();
  expect(await lab.ssh('ls /root; nft list tables; command -v jq || true')).toBe('');
});

it('is made again under its own name, and its config never leads to another that has taken its port', async () => {
  await lab.must(['lab', 'down', '--delete']);
  const other = new Lab();
  other.container = `${lab.container}-next`;
  try {
    const port = String(lab.config.stig.ssh.port);
    await other.must(['lab', 'up', '--kind', 'container', '--name', other.container, '--port', port]);
    await expect(lab.must(['lab', 'down', '--delete'])).rejects.toThrow(`There is no lab guest ${lab.container}.`);
    await other.ssh('mission-check');
  } finally {
    await other.close();
  }
  expect(await lab.must(['lab', 'up'])).toContain(`${lab.container} is up`);
});

it.each([
  ['lived-in', 'lived-in-check --days-later 100', "works: cron runs the site's jobs"],
  [
    'rhel-shaped',
    'sed -i "/^.home /s/bind/bind,nosuid/" /etc/fstab && mount -o remount /home && findmnt /home && rpm -q dnf',
    'nosuid',
  ],
])('runs the %s kind beside it, and leaves nothing of that behind', async (kind, check, said) => {
  const other = await Lab.up(kind, { container: true });
  const folder = `${LAB_FOLDER}/containers/${other.container}`;
  const pid = readFileSync(`${folder}/pid`, 'utf8').trim();
  try {
    expect(await other.ssh(check)).toContain(said);
    await other.install('jq');
    expect(await other.ssh('jq -n 1+1')).toBe('2\n');
    await lab.ssh('mission-check');
  } finally {
    await other.close();
  }
  expect([folder, `/proc/${pid}`].filter(existsSync)).toEqual([]);
});
