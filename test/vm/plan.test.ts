import { afterAll, beforeAll, expect, test } from 'vitest';
import { applySteps } from '../../skills/stig/plan/apply.js';
import { inspect } from '../../skills/stig/plan/inspect.js';
import { SshGuest, sshConfig } from '../../skills/stig/target/index.js';
import { Lab } from './lab.js';

const signal = new AbortController().signal;
let lab;
let guest;

const output = async (script) => (await guest.run({ script, seconds: 120 }, signal)).stdout.toString().trim();
const apply = (...steps) => applySteps(steps, { guest, site: {}, seconds: 600 }, signal);

beforeAll(async () => {
  lab = await Lab.up();
  guest = new SshGuest(sshConfig.parse(lab.config.stig.ssh), lab.folder);
});

afterAll(async () => {
  guest?.disconnect();
  await lab?.close();
});

test('an edit follows a link, and keeps mode and owner', async () => {
  await output('cd /etc; echo a=1 >plan-real; chown nobody plan-real; chmod 604 plan-real; ln -s plan-real plan-link');
  expect(await apply({ step: 'set_line', path: '/etc/plan-link', line: 'a=$(two) "é"' })).toMatchObject({ code: 0 });
  expect(await output('cd /etc; readlink plan-link; stat -c "%a %U" plan-real; cat plan-real')).toBe(
    'plan-real\n604 nobody\na=$(two) "é"',
  );
});

test('a new file gets its folder, its mode and a group that was missing', async () => {
  const path = '/etc/plan.d/new file';
  const outcome = await apply(
    { step: 'write_file', path, content: 'text', mode: '0666' },
    { step: 'permissions', paths: [path], mode: 'g-w,o-rwx', group: 'planners' },
  );
  expect(outcome).toMatchObject({ code: 0 });
  expect(await inspect(guest, { look: 'folder', at: '/etc/plan.d' }, {}, signal)).toContain(
    `640 root planners f ${path}`,
  );
});

test('a binary is not edited', async () => {
  const { output } = await apply({ step: 'set_line', path: '/usr/bin/true', line: 'a' });
  expect(output).toContain('not a text file');
});

test('a kernel parameter is set at once and for the next boot', async () => {
  expect(await apply({ step: 'sysctl', key: 'kernel.panic', value: '77' })).toMatchObject({ code: 0 });
  expect(await output('sysctl -n kernel.panic; grep -rh panic /etc/sysctl.d')).toBe('77\nkernel.panic = 77');
});

test('a shell step has no input to wait for, and stops at its first failure', async () => {
  const outcome = await apply({ step: 'shell', script: 'read -r a || echo "no"" input"\n(exit 7)\necho "went"" on"' });
  expect(outcome).toMatchObject({ code: 7, output: expect.stringContaining('no input') });
  expect(outcome.output).not.toContain('went on');
});
