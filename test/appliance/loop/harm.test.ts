import { describe, expect, test } from 'vitest';
import { resultsOf } from '../../../appliance/journal/views.js';
import { reopen } from '../../../appliance/loop/operations.js';
import { story, workerPrompts, world } from './helpers.js';
import { BACKUP, change, fixable, good } from './world.js';

const hurts = (way, backup = 'locked') => good('a', { backup, way });
const result = (w) => resultsOf(w.journal.state).find(({ id }) => id === 'a');
const waiting = {
  state: 'WAITING_FOR_OPERATOR',
  reason: expect.stringContaining(BACKUP.detail),
  wake: expect.stringContaining('Give backup a password, or waive its line. '),
};
const TWICE = ['upstream health_failure', 'model health_failure'];

async function conflicted() {
  const w = world([{ id: 'a', upstream: hurts('1'), plans: [hurts('2'), hurts('3')] }, ...fixable(5)]);
  await w.run();
  return w;
}

describe('an item that conflicts with what the target does', () => {
  test('waits after two changes, costs its batch-mates nothing, and the model is asked no more', async () => {
    const w = await conflicted();
    expect(w.batches[0]).toHaveLength(6);
    for (const { id } of fixable(5)) expect(story(w, id)).toEqual(['upstream proven']);
    w.reopenJournal();
    await w.run();
    expect([story(w, 'a'), workerPrompts(w).length, w.target.values.backup]).toEqual([TWICE, 1, undefined]);
    expect(result(w)).toMatchObject(waiting);
  });

  test('also where the harm shows only after a restart', async () => {
    const late = (way) => hurts(way, 'locked-at-boot');
    const w = world([{ id: 'a', upstream: late('1'), plans: [late('2'), late('3')] }, ...fixable(2)]);
    await w.run();
    expect([story(w, 'a'), w.item('item1').state]).toEqual([TWICE, 'FIXED']);
    expect(result(w)).toMatchObject(waiting);
  });

  test('is not woken by a ready-made fix that was never reached', async () => {
    const w = world([{ id: 'a', operator: hurts('1'), adapted: hurts('2'), upstream: hurts('3') }]);
    await w.run();
    await w.run();
    expect([story(w, 'a').length, w.events('woken'), w.requests]).toEqual([2, [], []]);
  });

  test('waits after its only change under --no-model, until a run may ask the model', async () => {
    const w = world([{ id: 'a', upstream: hurts('1'), plans: [good('a')] }, { id: 'b' }]);
    await w.run({ noModel: true });
    expect(result(w)).toMatchObject(waiting);
    expect(w.item('b').reason).not.toContain('harm');
    await w.run({ only: ['a'] });
    expect(story(w, 'a')).toEqual(['upstream health_failure', 'model proven']);
  });

  test("wakes on each new fix of the operator's", async () => {
    const w = await conflicted();
    w.specs.get('a').operator = change({ a: 'wrong' });
    await w.run();
    expect(result(w)).toMatchObject(waiting);
    w.specs.get('a').operator = good('a');
    await w.run();
    expect(story(w, 'a')).toEqual([...TWICE, 'operator evaluator_gap', 'operator proven']);
  });

  test('wakes on a waiver', async () => {
    const w = await conflicted();
    w.specs.get('a').obstacle = { key: 'waiver', state: 'SKIPPED', owner: 'ISSM', reason: 'Waived', wake: 'Never' };
    await w.run();
    expect(result(w)).toMatchObject({ state: 'SKIPPED', owner: 'ISSM' });
  });

  test('wakes when a part of it is waived, and the rest is fixed', async () => {
    const w = await conflicted();
    Object.assign(w.specs.get('a'), { exceptions: ["backup's line"], upstream: good('a') });
    await w.run();
    expect(result(w)).toMatchObject({ state: 'FIXED', exceptions: ["backup's line"] });
  });

  test('is tried from the start after reopen', async () => {
    const w = await conflicted();
    w.specs.get('a').plans = [good('a')];
    reopen(w.journal, 'a', 'kim');
    await w.run();
    expect(story(w, 'a')).toEqual([...TWICE, 'upstream health_failure', 'model proven']);
  });
});

test('harm that offers no choice leaves the model its further tries', async () => {
  const down = (way) => good('a', { service: 'down', way });
  const w = world([{ id: 'a', upstream: down('1'), plans: [down('2'), good('a')] }]);
  await w.run();
  expect(story(w, 'a')).toEqual([...TWICE, 'model proven']);
});

test.each([{ noModel: true }, {}])('an item that runs out of changes names the harm: %o', async (options) => {
  const plans = [{ refused: 'invalid', reason: 'It is no plan.' }];
  const w = world([{ id: 'a', upstream: good('a', { service: 'down' }), plans }]);
  await w.run(options);
  expect(result(w)).toMatchObject({ state: waiting.state, reason: expect.stringContaining('mission: it is bad') });
});

test('a rule that is only slow to answer at the proof sets off no search', async () => {
  const w = world([...fixable(2), { id: 'slow', passing: true, hidden: true }]);
  w.fault = (name, side) => {
    if (name === 'survey' && w.count('restart') > 0) w.target.values.slow = side === 'before' ? 'late' : 'ok';
  };
  expect(await w.run()).toMatchObject({ open: 0 });
  expect([w.count('restart'), w.events('trouble_found')]).toEqual([1, []]);
});

test("the search for what broke a rule begins with the changes of that rule's family", async () => {
  const spoiler = { id: 'spoiler', family: 'logs', upstream: good('spoiler', { 'at-boot': 'victim' }) };
  const w = world([...fixable(16), spoiler, { id: 'victim', family: 'logs', passing: true }]);
  await w.run({ noModel: true });
  expect(w.events('probed').map(({ attempts }) => attempts.length)).toEqual([1, 0]);
  expect(w.target.values.victim).toBe('ok');
});

test('a change whose work was done by one that is taken out is not charged', async () => {
  const w = world([{ id: 'a', upstream: good('a', { backup: 'locked', item0: 'ok' }) }, ...fixable(2)]);
  await w.run({ noModel: true });
  expect(story(w, 'item0')).toEqual(['upstream proven']);
});

test.each([
  [true, [['item0', 'item1', 'item2', 'a'], ['a']]],
  [false, [['item0', 'item1', 'item2', 'a'], ['item0', 'item1', 'item2'], ['a']]],
])('a change that a failed check names is taken out alone where that can be done: %s', async (canTakeBack, batches) => {
  const w = Object.assign(world([...fixable(3), { id: 'a', upstream: hurts(1) }]), { canTakeBack });
  await w.run({ noModel: true });
  expect([w.batches, story(w, 'a'), w.target.values.backup]).toEqual([batches, ['upstream health_failure'], undefined]);
});

test('a change that passed only beside a failed one is taken out too, and the rest stay', async () => {
  const w = world([
    ...fixable(2),
    { id: 'loser', upstream: change({ leaner: 'ok' }) },
    { id: 'leaner', upstream: change({ junk: 'left' }) },
  ]);
  await w.run({ noModel: true });
  expect([w.batches.slice(1), w.count('restore')]).toEqual([[['leaner']], 0]);
  expect(w.target.values).toEqual({ item0: 'ok', item1: 'ok' });
});
