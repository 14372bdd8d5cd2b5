import { expect, test } from 'vitest';
import { lift } from '../../../appliance/loop/operations.js';
import { scan } from '../../../appliance/loop/scan.js';
import { never, story } from './helpers.js';
import { Server } from './server.js';
import { fixable, good } from './world.js';

/** A server whose evaluator has these members as well. */
function server(specs, more, inService = true) {
  const w = Object.assign(new Server(specs), { inService });
  const workspace = w.workspace.bind(w);
  w.workspace = () => {
    const base = workspace();
    return { ...base, evaluator: { ...base.evaluator, ...more(w) } };
  };
  return w;
}

const REFUSED = 'sshd: "Unable to negotiate".';
const once = (when) => (w) => ({
  complaints: async (changes) => {
    if (w.told || !when(w) || !changes.some(({ item }) => item === 'a')) return [];
    w.told = true;
    return [{ said: REFUSED, items: ['a'] }];
  },
});

test.each([
  ['before the restart', () => true],
  ['after it', (w) => w.boots > 0],
])('a complaint %s takes back the change that it points to, and no other', async (_, when) => {
  const w = server([{ id: 'a', upstream: good('a'), adapted: good('a', { way: '2' }) }, ...fixable(2)], once(when));
  await w.run({ reboot: true });
  expect(w.states()).toEqual({ a: 'WAITING_FOR_OPERATOR', item0: 'FIXED', item1: 'FIXED' });
  expect([story(w, 'a').length, w.target.values.a, w.boots]).toEqual([1, undefined, 1]);
  expect(w.item('a').reason).toContain(REFUSED);
});

test('a change that a complaint points to and that cannot be taken out is said to be in place, with an alarm', async () => {
  const w = server(
    [{ id: 'a', upstream: good('a') }, ...fixable(2)],
    once((w) => w.boots > 0),
  );
  w.canTakeBack = false;
  await w.run({ reboot: true });
  expect([w.states().a, w.target.values.a]).toEqual(['WAITING_FOR_OPERATOR', 'ok']);
  expect(w.item('a').reason).toMatch(/is still in place\. The target complained: sshd/);
  const alarm = { key: 'stays:a', alarm: true, reason: w.item('a').reason };
  await scan(w.parts(), never);
  expect([...w.journal.state.blockers.values()]).toMatchObject([alarm]);
  lift(w.journal, alarm.key, 'olga');
  expect(w.journal.state.blockers.size).toBe(0);
});

test.each(['scan', 'run'])(
  'a later %s raises an alarm that names the likely change, and leaves it',
  async (command) => {
    const w = server(
      [{ id: 'a', upstream: good('a') }],
      once((w) => w.later),
    );
    await w.run({ reboot: true });
    w.later = true;
    await (command === 'scan' ? scan(w.parts(), never) : w.run());
    const [alarm] = w.journal.state.blockers.values();
    expect(alarm).toMatchObject({ alarm: true, reason: expect.stringMatching(/negotiate.*the fix for a\.$/) });
    expect(w.states()).toEqual({ a: 'FIXED' });
    lift(w.journal, alarm.key, 'olga');
    expect(w.journal.state.blockers.size).toBe(0);
  },
);

const days = (w) => ({
  ordinaryDays: async (items) => ({
    checks: w.target.values.job
      ? [{ name: 'days', status: 'failed', detail: 'the backup fails', choices: 'Mend it.' }]
      : [],
    grades: items.includes('brief') ? [{ item: 'brief', verdict: 'fail', unmet: ['a job undoes it'], basis: '' }] : [],
    tried: ['3 jobs'],
    untried: [],
  }),
});

test('ordinary days find the change that breaks a job, and the one that a job undoes', async () => {
  const specs = [
    ...fixable(3),
    { id: 'a', upstream: good('a', { job: 'broken' }) },
    { id: 'brief', upstream: good('brief') },
  ];
  const w = server(specs, days, false);
  await w.run({ noModel: true });
  expect(Object.entries(w.states()).flatMap(([id, state]) => (state === 'FIXED' ? [] : id))).toEqual(['a', 'brief']);
  expect([w.item('a').reason, w.item('brief').reason]).toEqual([
    expect.stringContaining('the backup fails'),
    expect.stringContaining('a job undoes it'),
  ]);
  expect([w.target.values.job, w.target.values.brief]).toEqual([undefined, undefined]);
  expect(w.journal.state.run.proofs.at(-1)).toMatchObject({ held: true, days: { tried: ['3 jobs'] } });
});
