/** `rehearse` on a clone that the commands in [stig.clone] make. apply.test.ts goes on to apply what such a rehearsal found. */
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { LAB_FOLDER } from '../../skills/stig/lab/host.js';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY } from '../vm/night.js';

const RULES = ['sshd_disable_x11_forwarding', 'accounts_maximum_age_login_defs'];
const STATE =
  'cat /proc/sys/kernel/random/boot_id; find /etc -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum';

let lab: Lab;
let usual;
beforeAll(async () => {
  lab = await Lab.up('container');
  lab.selectRules(RULES);
  usual = lab.config.stig.clone;
});
beforeEach(() => useClone({}));
afterAll(() => lab?.close());

const useClone = (settings) => lab.editConfig(({ stig }) => (stig.clone = { ...usual, ...settings }));
const cloneFolder = () => `${LAB_FOLDER}/containers/${lab.container}/clone`;
const cloneExists = () => existsSync(cloneFolder());
const rehearse = () => lab.cli(['rehearse', '--no-model']);

it.each([
  ['127.0.0.1', 'has the same address'],
  ['localhost', 'has the same boot id'],
])('refuses a clone at %s that is the server itself', async (host, evidence) => {
  const before = await lab.ssh(STATE);
  useClone({ host, make: ['true'] });
  expect(await rehearse()).toMatchObject({ code: 1, stderr: expect.stringContaining(evidence) });
  expect(await lab.ssh(STATE)).toBe(before);
});

it('refuses a clone where the server cannot be asked, and removes it', async () => {
  // As a `make` might that stops the server in order to copy it.
  useClone({ make: ['sh', '-c', '"$@" && "$1" "$2" lab ssh systemctl stop ssh', 'sh', ...usual.make] });
  const { code, stderr } = await rehearse();
  expect([code, stderr]).toEqual([1, expect.stringContaining('cannot be told from the server itself')]);
  expect(cloneExists()).toBe(false);
  await lab.reset();
});

it('says what a failed command printed, and removes what it left', async () => {
  useClone({ make: 'touch half-made; echo no quota >&2; exit 3', remove: ['rm', '-f', 'half-made'] });
  expect((await rehearse()).stderr).toContain('stig.clone.make failed with exit code 3: no quota');
  expect(existsSync(join(lab.folder, 'half-made'))).toBe(false);
});

it('makes no clone while an earlier one cannot be removed', async () => {
  useClone({ remove: ['false'] });
  expect((await rehearse()).stderr).toContain('stig.clone.remove failed with exit code 1');
  expect(cloneExists()).toBe(false);
});

it("removes a killed rehearsal's clone, and proves the fixes on a new one with a reboot", async () => {
  const before = await lab.ssh(STATE);
  useClone({ make: ['sh', '-c', '"$@" && touch made', 'sh', ...usual.make] });
  const killed = lab.spawn(['rehearse', ...OPERATOR_ONLY]);
  await vi.waitUntil(() => existsSync(join(lab.folder, 'made')), { timeout: 120_000 });
  killed.kill('SIGKILL');
  await once(killed, 'close');
  expect(cloneExists()).toBe(true);

  useClone({
    make: ['sh', '-c', `[ ! -e ${cloneFolder()} ] && "$@"`, 'sh', ...usual.make],
    remove: ['sh', '-c', `cp ${cloneFolder()}/console.log .; "$@"`, 'sh', ...usual.remove],
  });
  await lab.must(['rehearse', '--no-model']);
  expect(cloneExists()).toBe(false);
  expect(await lab.ssh(STATE)).toBe(before);
  const boots = readFileSync(join(lab.folder, 'console.log'), 'utf8').match(/Welcome to /g);
  expect(boots.length).toBeGreaterThan(1);
  const { items } = JSON.parse(await lab.must(['--rehearsal', 'status', '--json']));
  expect(items.map(({ state }) => state)).toEqual(RULES.map(() => 'FIXED'));
});
