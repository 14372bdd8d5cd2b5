import { describe, expect, test } from 'vitest';
import { story, world } from './helpers.js';
import { Server } from './server.js';
import { BACKUP, change, fixable, good } from './world.js';

const noModel = { noModel: true };
const spoiler = { id: 'spoiler', upstream: good('spoiler', { victim: 'spoilt' }) };
const unseen = { id: 'victim', passing: true, hidden: true };

describe('a regression that only the proof finds', () => {
  test('is repaired, and the change that caused it stays', async () => {
    const w = world([...fixable(3), spoiler, { ...unseen, upstream: good('victim') }]);
    expect(await w.run(noModel)).toMatchObject({ open: 0 });
    expect([story(w, 'spoiler'), story(w, 'victim')]).toEqual([['upstream proven'], ['upstream proven']]);
    expect([w.batches.length, w.count('restart')]).toEqual([2, 2]);
  });

  test('has its repair in the change set', async () => {
    const set = await new Server([spoiler, { ...unseen, upstream: good('victim') }]).rehearse();
    expect(set.entries.map(({ item, changes }) => [item.id, changes[0].repair])).toEqual([
      ['spoiler', false],
      ['victim', true],
    ]);
  });

  test.each([
    ['fails', change({ junk: 'left' })],
    ['does harm', good('victim', { service: 'down' })],
    ['cuts the power', good('victim', { power: 'off' })],
    ['does not last', good('victim', { 'at-boot': 'victim' })],
  ])('costs a change its place where the repair %s', async (_, upstream) => {
    const w = world([...fixable(3), spoiler, { ...unseen, upstream }]);
    await w.run(noModel);
    expect(w.target.values).toEqual({ item0: 'ok', item1: 'ok', item2: 'ok', victim: 'ok' });
    expect(story(w, 'spoiler')).toEqual(['upstream regression']);
  });

  test('does not make a target without snapshots begin again', async () => {
    const s = Object.assign(new Server([...fixable(3), spoiler, unseen]), { inService: false, rewinds: false });
    await s.run(noModel);
    expect(story(s, 'spoiler')).toEqual(['upstream regression']);
    expect([s.batches.length, s.count('restart'), s.item('item0').state]).toEqual([1, 2, 'FIXED']);
  });
});

test('a repair is made once more with what its grade showed it to lack', async () => {
  const victim = { id: 'victim', passing: true, upstream: change({ victim: 'half' }) };
  const w = world([spoiler, victim]);
  w.fault = () => w.target.values.victim === 'half' && Object.assign(victim, { adapted: good('victim') });
  expect(await w.run(noModel)).toMatchObject({ open: 0 });
  expect(story(w, 'victim')).toEqual(['upstream released', 'derived proven']);
});

describe('a change that does what a failed one did', () => {
  const worded = (words, set) => change({ a: 'ok', ...set }, { does: 'the same', words });

  test('is not tried, whether it is derived or the model writes it', async () => {
    const [upstream, derived, written] = [1, 2, 3].map((words) => worded(words, { victim: 'spoilt' }));
    const w = world([
      { id: 'a', upstream, derived, plans: [written, good('a')] },
      { id: 'victim', passing: true },
    ]);
    await w.run();
    expect(story(w, 'a')).toEqual(['upstream regression', 'model proven']);
    expect(w.item('a').refusals[0].reason).toMatch(/did the same has already failed: It broke victim/);
  });

  test('leaves a harm that the check demands to a person', async () => {
    const [upstream, derived] = [1, 2].map((words) => worded(words, { backup: 'locked' }));
    const w = world([{ id: 'a', upstream, derived }]);
    await w.run();
    expect([story(w, 'a'), w.requests]).toEqual([['upstream health_failure'], []]);
    expect(w.item('a').reason).toContain(`a person must decide: ${BACKUP.name}`);
  });
});
