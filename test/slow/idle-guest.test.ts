/** A guest that is not marked disposable, and that nobody uses, is still rewound and rebooted. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { feed, hazard, night, story } from '../vm/night.js';

const BY_CONTENT = ['package_audit_installed', 'package_chrony_installed'];
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.up('plain', { disposable: false });
  lab.editConfig(({ stig }) => (stig.timer_seconds = 30));
});
afterAll(() => lab?.close());

it('takes neither its own changes nor a reboot for use, and comes back from a fix that powers it off', async () => {
  const hazards = ['22-floods', '19-powers-off'].map(hazard);
  lab.selectRules([...BY_CONTENT, ...hazards.map(({ rule }) => rule)]);
  await feed(lab, hazards, 'hazard');
  const items = await night(lab, '--no-model');
  expect((await lab.cli(['digest'])).stdout).not.toContain('in service');
  for (const rule of BY_CONTENT) expect(items[rule].state).toBe('FIXED');
  for (const { rule } of hazards) expect((await story(lab, rule)).attempts[0].reverted).toBe('checkpoint');

  await lab.must(['rollback', '--yes']);
  expect(await lab.ssh('command -v auditctl; ls -d /.stigwright 2>/dev/null; true')).toBe('');
}, 3_600_000);
