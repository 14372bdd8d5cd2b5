import { expect, it } from 'vitest';
import { digestText } from '../../../appliance/cli/digest.js';
import { statusOf } from '../../../appliance/cli/status.js';
import { scan } from '../../../appliance/loop/scan.js';
import { undo } from '../../../appliance/loop/undo.js';
import { at, never, world } from '../loop/helpers.js';
import { fixable, good } from '../loop/world.js';

function drift(w) {
  const status = statusOf({ config: { answers: 'none.yaml' }, settings: w }, w.journal.state);
  return /^Drifted: .*(?:\n {2}.*)*/m.exec(digestText(status))?.[0].split(/\n */) ?? [];
}
const lose = (w, ...ids) => ids.forEach((id) => delete w.target.values[id]);
const SPECS = [
  { id: 'minor', severity: 'low', passing: true },
  { id: 'grave', severity: 'high', upstream: good('grave') },
];

it('names what a scan found drifted, the worst first, until the run after the one that mends it', async () => {
  const w = world(SPECS);
  await w.run({ noModel: true });
  expect(drift(w)).toEqual([]);
  lose(w, 'minor', 'grave');
  await scan(w.parts(), never);
  expect(drift(w)).toEqual(['Drifted: 2', 'CAT I, still open: grave', 'CAT III, still open: minor']);
  w.now += 3_600_000;
  await w.run({ noModel: true });
  expect(drift(w)).toEqual(['Drifted: 2', 'CAT I, passes again: grave', 'CAT III, still open: minor']);
  await w.run({ noModel: true });
  expect(drift(w)).toEqual(['Drifted: 1', 'CAT III, still open: minor']);
  await undo(w.parts(), 'grave', 'olga', never);
  expect(drift(w)).toEqual(['Drifted: 1', 'CAT III, still open: minor']);
});

it('names what a run found at its start, and fixed again', async () => {
  const w = world(SPECS);
  await w.run({ noModel: true });
  lose(w, 'grave');
  await w.run({ noModel: true });
  expect(drift(w)).toEqual(['Drifted: 1', 'CAT I, passes again: grave']);
});

it('names what drifted under a run, and was found beside a change', async () => {
  const w = world([
    { id: 'a', upstream: good('a') },
    { id: 'grave', severity: 'high', passing: true },
  ]);
  const grading = w.grading.bind(w);
  w.grading = (ids) => grading([...new Set([...ids, 'grave'])]);
  at(w, 'save', () => lose(w, 'grave'), { side: 'before' });
  await w.run({ noModel: true });
  expect([w.events('drifted').length, drift(w)]).toEqual([1, ['Drifted: 1', 'CAT I, still open: grave']]);
});

it("names what a run's proof found", async () => {
  const w = world([...fixable(1), { id: 'grave', severity: 'high', passing: true, hidden: true }]);
  at(w, 'save', () => lose(w, 'grave'), { side: 'before' });
  await w.run({ noModel: true });
  expect(drift(w)).toEqual(['Drifted: 1', 'CAT I, still open: grave']);
});

it('needs no run, and cuts no CAT I from a long list', async () => {
  const many = (severity) => fixable(12, severity).map((spec) => ({ ...spec, severity, passing: true }));
  const w = world([...many('medium'), ...many('high')]);
  await scan(w.parts(), never);
  w.target.values = {};
  await scan(w.parts(), never);
  expect(drift(w)).toEqual(['Drifted: 24', expect.stringMatching(/high11$/), expect.stringMatching(/and 2 more$/)]);
});
