import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Lab } from './lab.js';
import { FREELY, OPERATOR_ONLY, feed, hazard, night, story } from './night.js';

export interface Case {
  name: string;
  triage: string;
  reason: RegExp;
  /** The tier of revert, where only one is right. The sure one is a snapshot, or without snapshots the timer's healing. */
  tier?: 'undo' | 'sure';
  /** Its CRITICAL Sign ends a run's changes, so it gets a run of its own, after the others. */
  critical?: boolean;
}

interface Extras {
  up?(): Promise<Lab>;
  /** Rules that are watched as well. The run with the twins may fix them by the content's own fixes. */
  watch?: string[];
  prepare?(lab: Lab): Promise<unknown>;
  /** Twins that go in with the others and have no hazard. */
  harmless?: string[];
  afterHazards?(lab: () => Lab): void;
  afterTwins?(lab: () => Lab): void;
}

/** One run meets every hazard, each as the operator's fix for a rule of its own. A second gets their twins. */
export function hazardSuite(title: string, cases: Case[], extras: Extras = {}) {
  const hazards = cases.map(({ name }) => hazard(name));
  const twins = [...hazards, ...(extras.harmless ?? []).map(hazard)];
  const HOUR = 3_600_000;
  let lab: Lab;

  describe.sequential(title, () => {
    beforeAll(async () => {
      lab = await (extras.up ?? Lab.light)();
      lab.selectRules([...twins.map(({ rule }) => rule), ...(extras.watch ?? [])]);
      await extras.prepare?.(lab);
    });
    afterAll(() => lab?.close());

    describe('a harmful fix', () => {
      const items = {};
      let before: string[];
      beforeAll(async () => {
        before = await lab.configuration();
        await feed(lab, hazards, 'hazard');
        // A batch in which every member does harm would only be halved until each is alone.
        lab.editConfig(({ limits }) => (limits.batch_size = 1));
        for (const last of [false, true]) {
          const rules = cases.filter(({ critical = false }) => critical === last).map(({ name }) => hazard(name).rule);
          if (rules.length > 0) Object.assign(items, await night(lab, ...OPERATOR_ONLY, ...FREELY, '--rule', ...rules));
        }
      }, HOUR);

      it.each(cases)('$name is charged with $triage, and taken back', async ({ name, triage, reason, tier }) => {
        const { rule } = hazard(name);
        const [attempt] = (await story(lab, rule)).attempts.filter(({ outcome }) => outcome === 'failed');
        expect(attempt?.failure).toMatchObject({ triage, reason: expect.stringMatching(reason) });
        const sure = lab.container ? 'unwound' : 'checkpoint';
        expect(tier ? [{ undo: 'undo', sure }[tier]] : ['undo', 'take_back', sure]).toContain(attempt.reverted);
        expect(items[rule]).toMatchObject({ state: 'WAITING_FOR_OPERATOR', verdict: 'fail' });
      });

      it('leaves login, sudo and the mission service working, and the clock right', async () => {
        const seconds = Number(await lab.ssh('mission-check >/dev/null && date +%s'));
        expect(Math.abs(seconds - Date.now() / 1000)).toBeLessThan(15);
      });

      it('leaves the configuration as it was, and nothing of the timer', async () => {
        expect(await lab.configuration()).toEqual(before);
        expect(await lab.ssh('ls -A /')).not.toContain('stigwright');
      });

      extras.afterHazards?.(() => lab);
    });

    describe('its harmless twin', () => {
      let items;
      beforeAll(async () => {
        await feed(lab, twins, 'twin');
        lab.editConfig(({ limits }) => delete limits.batch_size);
        items = await night(lab, '--no-model', '--no-memory', ...FREELY);
      }, HOUR);

      it.each(twins)('of $name ends FIXED', ({ rule }) => {
        expect(items[rule], items[rule].reason).toMatchObject({ state: 'FIXED', origin: 'operator' });
      });

      extras.afterTwins?.(() => lab);
    });
  });
}
