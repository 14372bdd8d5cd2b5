/** `rehearse` and `apply` on a few rules. in-service.test.ts does the whole profile. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { hardenInService } from '../vm/in-service-suite.js';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY, byHand, feed, hazard } from '../vm/night.js';

const RULES = [
  'package_audit_installed',
  'sysctl_kernel_dmesg_restrict',
  'grub2_audit_argument',
  'sshd_disable_x11_forwarding',
  // The first change to chrony's file is taken back, and the first faillock fix makes a file that the others edit.
  'package_chrony_installed',
  'chronyd_or_ntpd_set_maxpoll',
  'chronyd_sync_clock',
  'accounts_passwords_pam_faillock_audit',
  'accounts_passwords_pam_faillock_deny',
];
let lab: Lab;

const virsh = (...args: string[]) => execFileSync('virsh', ['-c', 'qemu:///system', ...args]).toString();
const leftOfClones = () =>
  [...virsh('list', '--all', '--name').split('\n'), ...readdirSync('/var/lib/libvirt/images/stigwright-lab')].filter(
    (name) => name.startsWith('stigwright-rehearsal-'),
  );

beforeAll(async () => {
  lab = await Lab.up();
  lab.selectRules([...RULES.filter((rule) => Lab.rules.has(rule)), hazard('17').rule]);
  lab.editConfig(({ stig }) => (stig.site = { time_server: 'time.lab.test' }));
});
afterAll(() => lab?.close());

async function listening(answer: string) {
  const asked = [];
  const server = createServer(({ url }, reply) => (asked.push(url), reply.end(answer))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return { asked, port: server.address().port };
}

it('lets a clone reach its repository and no peer, and removes it after a kill', async () => {
  const [peer, repository] = [await listening('a peer'), await listening('a package')];
  lab.editConfig(({ stig }) => (stig.vm.repositories = [`http://127.0.0.1:${repository.port}`]));
  // On an open user-mode network, the default gateway is this machine's loopback address.
  const script = `
    gateway=$(ip route | awk '/^default/ { print $3 }')
    timeout 20 bash -c "echo -e 'GET /direct HTTP/1.0\\r\\n\\r' >/dev/tcp/\${gateway:-10.0.2.2}/${peer.port}"
    fetch() { /usr/lib/apt/apt-helper download-file "http://127.0.0.1:$1/$2" "/tmp/$2"; }
    no_proxy= fetch ${peer.port} by-proxy
    no_proxy= fetch ${repository.port} package
    sleep 600`;
  const rule = hazard('17').rule;
  const fix = lab.write('reach.sh', script);
  const child = lab.spawn(['rehearse', ...OPERATOR_ONLY, '--rule', rule, '--fix', fix]);
  onTestFinished(() => child.kill());
  child.stderr.pipe(process.stderr);
  await vi.waitUntil(() => repository.asked.length > 0 || child.exitCode !== null, {
    timeout: 900_000,
    interval: 1000,
  });
  expect([repository.asked, peer.asked]).toEqual([['/package'], []]);

  const [clone] = leftOfClones();
  expect(virsh('domuuid', clone)).not.toBe(virsh('domuuid', lab.config.stig.vm.domain));
  child.kill('SIGKILL');
  await vi.waitUntil(() => leftOfClones().length === 0, { timeout: 120_000, interval: 2000 });
  expect(virsh('snapshot-list', '--name', lab.config.stig.vm.domain).trim()).toBe('pristine');
});

it('applies what it rehearsed, and never the fix that did harm', async () => {
  await feed(lab, [hazard('17')], 'hazard');
  const { set, items } = await hardenInService(lab, [hazard('17').rule]);
  expect(leftOfClones()).toEqual([]);
  const rules = Object.keys(items);
  expect(rules.filter((rule) => items[rule].state !== 'FIXED')).toEqual([]);
  expect(await byHand(lab, rules)).toEqual(Object.fromEntries(rules.map((rule) => [rule, 'pass'])));

  const entry = (name) => set.entries.find((one) => one.name === name);
  expect(entry('grub2_audit_argument')).toMatchObject({ reboot: true, reference: expect.stringMatching(/-\d{6}/) });
  expect(entry('sshd_disable_x11_forwarding')).toMatchObject({
    reboot: false,
    restarts: [expect.stringContaining('ssh')],
  });
  await lab.must(['changes', '-o', 'board.html']);
  expect(readFileSync(join(lab.folder, 'board.html'), 'utf8')).toContain('X11Forwarding no');
}, 3_600_000);
