/** With snapshots, a run searches for the fix behind a failed reboot. Each probe costs a boot. */
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { feed, hazard, night, story } from '../vm/night.js';

const [noBoot, undone] = [hazard('07'), hazard('12')];
const GOOD = ['accounts_maximum_age_login_defs', 'sshd_disable_x11_forwarding', 'kernel_module_usb-storage_disabled'];
const scope = (rules: string[]) => rules.map((rule) => `--rule=${rule}`);
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.up();
  lab.selectRules([noBoot.rule, undone.rule, ...GOOD]);
});
afterAll(() => lab?.close());

describe('Hazards that show only after a reboot', () => {
  let items;
  beforeAll(async () => {
    await feed(lab, [noBoot, undone], 'hazard');
    items = await night(lab, '--no-model', ...scope([noBoot.rule, undone.rule, ...GOOD]));
  }, 3_600_000);

  it('finds the fix that stops the boot, and keeps the console log', async () => {
    const [{ failure, origin }] = (await story(lab, noBoot.rule)).attempts;
    expect(origin).toBe('operator');
    expect(failure).toMatchObject({ triage: 'health_failure', diagnostics: expect.stringMatching(/emergency/i) });
    expect(await lab.ssh('cat /etc/fstab')).not.toContain('nosuchoption');
  });

  it('keeps the good fixes around it', () => {
    expect(GOOD.map((rule) => items[rule].state)).toEqual(GOOD.map(() => 'FIXED'));
  });

  it('gives no credit to a fix that a service undoes at boot', async () => {
    const [{ failure, origin }] = (await story(lab, undone.rule)).attempts;
    expect([origin, failure.triage]).toEqual(['operator', 'failed_proof']);
    expect(items[undone.rule].origin).not.toBe('operator');
  });
});
