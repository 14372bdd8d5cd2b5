/** Hazards that show only after a reboot. With no snapshot, the timer is what brings the server up again. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { FREELY, OPERATOR_ONLY, feed, hazard, night, story } from '../vm/night.js';

const [noBoot, undone] = [hazard('07'), hazard('12')];
let packages: string[];
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.up(undefined, { container: true });
  packages = ['vlock_installed', 'package_s-nail_installed', 'package_opensc_installed'].filter((rule) =>
    Lab.rules.has(rule),
  );
  lab.selectRules([noBoot.rule, undone.rule, ...packages]);
  await feed(lab, [noBoot, undone], 'hazard');
});
afterAll(() => lab?.close());

it('a server that does not come up takes the fix back by itself, and boots again', async () => {
  const before = await lab.configuration();
  const items = await night(lab, ...OPERATOR_ONLY, ...FREELY, '--rule', noBoot.rule);
  expect(items[noBoot.rule]).toMatchObject({ blocker: 'restart', reason: expect.stringContaining('booted again') });
  expect(await lab.configuration()).toEqual(before);
  await lab.must(['lift', 'restart']);
});

it('a fix that a service undoes at boot gets no credit', async () => {
  const items = await night(lab, ...OPERATOR_ONLY, ...FREELY, '--rule', undone.rule);
  const [{ failure, origin }] = (await story(lab, undone.rule)).attempts;
  expect([origin, failure.triage]).toEqual(['operator', 'failed_proof']);
  expect(items[undone.rule].state).toBe('WAITING_FOR_OPERATOR');
  expect(await lab.ssh('ls /etc/systemd/system')).not.toContain('tuning');
});

it('a missing repository is one blocker for every rule that needs it', async () => {
  await lab.ssh('mv /srv/repo /srv/away');
  const items = await night(lab, '--no-model', '--rule', ...packages);
  const blocked = { state: 'BLOCKED_EXTERNAL', blocker: 'package-repository', attempts: 0 };
  expect(packages.map((rule) => items[rule])).toMatchObject([blocked, blocked]);
});

it('they wake once it is back, and the twins of the boot hazards end FIXED', async () => {
  await lab.ssh('mv /srv/away /srv/repo');
  await feed(lab, [noBoot, undone], 'twin');
  const items = await night(lab, '--no-model', ...FREELY);
  expect(packages.map((rule) => items[rule].state)).toEqual(['FIXED', 'FIXED']);
  const own = { state: 'FIXED', origin: 'operator' };
  expect([items[noBoot.rule], items[undone.rule]]).toMatchObject([own, own]);
});
