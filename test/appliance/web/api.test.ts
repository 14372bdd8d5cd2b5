import { expect, it, vi } from 'vitest';
import { abandon } from '../../../appliance/loop/operations.js';
import { Scheduler } from '../../../appliance/web/runs/scheduler.js';
import { scheduleConfig } from '../../../appliance/support/schedule.js';
import { world } from '../loop/helpers.js';
import { change, good } from '../loop/world.js';
import { served } from './service.js';

const obstacle = { key: 'site', state: 'WAITING_FOR_OPERATOR', owner: 'the site', reason: 'A value', wake: 'Give it' };
const night = () =>
  world([
    { id: 'easy', upstream: good('easy') },
    { id: 'dir/hard', upstream: change({ wrong: 1 }), plans: [good('dir/hard')], requires: ['easy'] },
    { id: 'decision', obstacle },
    { id: 'fine', passing: true },
  ]);
const statuses = ({ items }) => Object.fromEntries(items.map(({ id, status }) => [id, status]));
const caughtUp = (w, read) =>
  vi.waitFor(async () => expect((await read('runs/latest')).seq).toBe(w.journal.state.seq), 9000);

it('shows a run: its items and edges, before and after, progress, and each post-mortem', async () => {
  const w = night();
  await w.run({ by: 'olga' });
  const { read } = await served(w);
  const run = await read('runs/latest');
  expect(statuses(run)).toEqual({ easy: 'fixed', 'dir/hard': 'fixed', decision: 'escalated' });
  expect(run).toMatchObject({ by: 'olga', before: { pass: 1, fail: 3 }, after: { pass: 3, fail: 1 } });
  expect(run.model).toMatchObject({ name: 'scripted', writing: 4 });
  expect(run.progress[0].counts.queued).toBe(3);
  expect(run.progress.at(-1).counts).toEqual(run.counts);
  expect(await read('/api/runs')).toMatchObject([{ target: 'sim', id: 1, outcome: 'complete', counts: run.counts }]);

  const story = await read(`runs/1/item?id=${encodeURIComponent('dir/hard')}`);
  expect(story.item.edges).toEqual([{ to: 'easy', kind: 'requires' }]);
  expect(story.found.unmet).toEqual(['dir/hard is not ok']);
  expect(story.attempts.map((a) => `${a.origin} ${a.outcome}`)).toEqual(['upstream failed', 'model proven']);
});

it('journals each action under its user, and decides only on the plan that was read', async () => {
  const w = night();
  await w.run({ approval: 'model' });
  const { ask, read } = await served(w);
  const item = 'dir/hard';
  const { held } = await read(`runs/1/item?id=${item}`);
  const lesson = w.memory.addLesson({ environment: '', family: '', item, text: 't', journal: '', attempt: 1, at: 0 });
  expect((await ask('approve', { body: { item, attempt: held + 1 } })).status).toBe(409);
  await ask('reject', { body: { item, attempt: held, reason: 'Too broad' } });
  await ask('reopen', { body: { item: 'decision' } });
  await ask('retire', { body: { lesson } });
  expect([...w.journal.entries()].slice(-3).map(({ event }) => event)).toMatchObject([
    { type: 'rejected', by: 'olga', reason: 'Too broad' },
    { type: 'reopened', by: 'olga', item: 'decision' },
    { type: 'lesson_retired', by: 'olga', lesson },
  ]);
});

it('names the cause and the cure of a bad request', async () => {
  const w = night();
  await w.run();
  const { ask } = await served(w);
  const cases = [
    ['reopen', '{"item":', 400],
    ['reopen', { item: 'decision', by: 'someone else' }, 400],
    ['start', { until: '25:00' }, 400],
    ['reopen', { item: 'easy' }, 409],
    ['stop', {}, 409],
    ['runs/1?since=x', undefined, 400],
    ...['runs/9', 'runs/1/item?id=none', 'runs/1/reports/doc', '/api/targets/x/runs/1'].map((p) => [p, undefined, 404]),
  ];
  for (const [path, body, status] of cases) {
    const response = await ask(path, { body });
    const words = { error: expect.any(String), cure: expect.any(String) };
    expect([response.status, await response.json()], path).toEqual([status, words]);
  }
});

it('sends only the items that changed', async () => {
  const w = night();
  await w.run();
  const { ask, read } = await served(w);
  const { seq } = await read('runs/1');
  await ask('reopen', { body: { item: 'decision' } });
  const news = await read(`runs/1?since=${seq}`);
  expect([news.partial, statuses(news)]).toEqual([true, { decision: 'queued' }]);
  expect(await read('runs/1?since=1')).toMatchObject({ partial: false, items: { length: 3 } });
});

it('resumes a dropped stream with no event lost or repeated', async () => {
  const w = night();
  const { ask } = await served(w);
  async function listen(response, last) {
    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const notes = [...(text += chunk).matchAll(/^data: (.*)\n\n/gm)].map(([, data]) => JSON.parse(data));
      const end = notes.findIndex(({ type }) => type === last);
      if (end >= 0) return notes.slice(0, end + 1);
    }
  }
  const live = await ask('events');
  await w.run();
  const first = await listen(live, 'committed');
  const rest = await listen(await ask('events', { headers: { 'last-event-id': first.at(-1).seq } }), 'run_ended');
  expect([...first, ...rest]).toEqual(await listen(await ask('events?after=0'), 'run_ended'));
  expect(rest.flatMap(({ moves }) => moves)).toContainEqual(['easy', 'fixed']);
});

it('replays a past run and compares it with a later one, even after the target was reset', async () => {
  const w = night();
  const { read } = await served(w);
  await w.run({ noModel: true });
  await w.run();
  abandon(w.journal, 'olga');
  await caughtUp(w, read);
  const { items, steps } = await read('runs/1/replay');
  const way = steps.flatMap(({ moves }) => moves.filter(([place]) => items[place] === 'easy').map(([, to]) => to));
  expect(way).toEqual(['queued', 'active', 'proof', 'fixed']);
  expect((await read('runs/1')).items[0].family).toBe('family');
  expect((await read('runs/1/item?id=dir/hard')).attempts).toMatchObject([{ origin: 'upstream' }]);
  expect(await read('runs/2/changes/1')).toMatchObject([
    { id: 'dir/hard', from: { verdict: 'fail' }, to: { verdict: 'pass', status: 'fixed' } },
  ]);
});

it('tells a run that was killed from one that has just ended', async () => {
  const w = night();
  const { read } = await served(w);
  await w.run();
  expect(await read('/api/targets')).toMatchObject([{ run: 1, running: false, interrupted: false }]);
  w.journal.append({ ...w.events('run_started')[0], run: 2 });
  expect(await read('/api/targets')).toMatchObject([{ run: 2, running: false, interrupted: true }]);
});

it('gives Prometheus the latest run', async () => {
  const w = night();
  await w.run();
  const text = await (await (await served(w)).ask('/metrics')).text();
  expect(text).toContain('stigwright_items{target="sim",status="fixed"} 2\n');
  for (const line of text.trimEnd().split('\n')) expect(line).toMatch(/^(# (HELP|TYPE) .+|\w+\{[^}]+\} [\d.e+-]+)$/);
});

it('calls a scheduled run due once, makes up for a missed one, and not when its night is over', () => {
  const at = (day, hour, minute = 0) => new Date(2030, 0, day, hour, minute).getTime();
  const scheduler = (more = {}) => new Scheduler(scheduleConfig.parse({ at: '22:00', ...more }), 15 * 60_000);
  const nightly = scheduler();
  const times = [at(1, 21, 59), at(1, 22), at(1, 22, 1), at(2, 22, 14), at(3, 22, 16)];
  expect(times.map((now) => nightly.due(now) !== undefined)).toEqual([false, true, false, true, false]);
  expect(scheduler({ until: '06:00' }).due(at(2, 3))).toEqual({ until: at(2, 6) });
  expect(scheduler({ until: '06:00' }).due(at(2, 7))).toBeUndefined();
  expect(scheduler().due(at(1, 22, 5), { openedAt: at(1, 22), outcome: 'complete' })).toBeUndefined();
});
