/**
 * STIGWRIGHT_TEST_KIND names another guest: container, lived-in or rhel-shaped. STIGWRIGHT_TEST_STATE names the state
 * folder of a whole run or rehearsal on that kind of guest, such as bench's, and spares the run.
 */
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CHANGED, MARK, ansible, carryPythonIn, lint } from '../vm/ansible.js';
import { Lab } from '../vm/lab.js';
import { night } from '../vm/night.js';

const HOURS = 4 * 3_600_000;
const NEEDS_KERNEL = /audit|grub|sysctl|kernel|apparmor|chrony|fips|bios/;
const SITE = {
  log_server: 'logs.lab.test',
  time_server: 'time.lab.test',
  admin_email: 'isso@lab.test',
  name_servers: '10.0.2.3,10.0.2.4',
  boot_superuser: 'bootkeeper',
  boot_password_hash: `grub.pbkdf2.sha512.10000.${'A7'.repeat(64)}.${'0F'.repeat(64)}`,
  authorized_accounts:
    'engineer,mission,fapolicyd,_apt,_chrony,man,news,uucp,proxy,www-data,backup,list,irc,sys,systemd-network,messagebus',
};
const values = Object.entries(SITE).flatMap(([name, value]) => ['-e', `stigwright_${name}=${value}`]);
const apply = () => ansible(lab, ...values, '-e', 'stigwright_reboot=true');
let lab: Lab;
let fixed: string[];

async function fixedIn(...record: string[]): Promise<string[]> {
  const { stdout } = await lab.cli([...record, 'status', '--json']);
  return (JSON.parse(stdout).items ?? []).flatMap(({ id, state }) => (state === 'FIXED' ? id : []));
}

beforeAll(async () => {
  lab = await Lab.up();
  lab.editConfig(({ stig }) => (stig.site = SITE));
  if (lab.container) lab.selectRules([...Lab.rules].filter((rule) => !NEEDS_KERNEL.test(rule)));
  const state = join(lab.folder, 'state');
  const earlier = process.env.STIGWRIGHT_TEST_STATE;
  if (earlier) cpSync(earlier, state, { recursive: true });
  else await night(lab, '--no-model', ...(lab.container ? ['--reboot', '--irreversible'] : []));
  const record = (await fixedIn()).length > 0 ? [] : ['--rehearsal'];
  fixed = await fixedIn(...record);
  const { warnings } = JSON.parse(await lab.must([...record, 'export', '-o', 'harden.yml', '--json']));
  expect(warnings).toEqual([]);
  expect(fixed.length).toBeGreaterThan(lab.container ? 40 : 100);
  // The guest that is scanned is to be one that stigwright knows nothing of.
  rmSync(state, { recursive: true });
  await lab.reset();
}, HOURS);
afterAll(() => lab?.close());

it("a whole profile's playbook passes ansible-lint", () => {
  expect(lint(lab.folder)).toEqual(['', 0]);
});

it('it hardens a fresh guest, and leaves the application running', { timeout: HOURS }, async () => {
  await carryPythonIn(lab);
  expect(await apply()).toMatch(/TASK \[Reboot\].*\nchanged[^]* unreachable=0 +failed=0 /);
  await lab.ssh('mission-check');
});

it('a second application changes nothing', { timeout: HOURS }, async () => {
  await lab.ssh(MARK);
  expect(await apply()).toMatch(/ changed=0 +unreachable=0 +failed=0 /);
  expect(await lab.ssh(CHANGED)).toBe('');
});

it('every rule that the run fixed then passes', { timeout: HOURS }, async () => {
  const { items } = JSON.parse((await lab.cli(['scan', '--json'])).stdout);
  const passing = new Set(items.flatMap(({ id, verdict }) => (verdict === 'pass' ? id : [])));
  const failing = fixed.filter((id) => !passing.has(id));
  expect(failing.map((id) => items.find((item) => item.id === id) ?? id)).toEqual([]);
});
