import Database from 'better-sqlite3';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Chain } from '../../../appliance/journal/chain.js';
import { fold } from '../../../appliance/journal/fold.js';
import { Journal } from '../../../appliance/journal/store.js';
import { resultsOf } from '../../../appliance/journal/views.js';
import { reopen } from '../../../appliance/loop/operations.js';
import { rollback, undo } from '../../../appliance/loop/undo.js';
import { Watch } from '../../../appliance/service/watchdog/watch.js';
import { scratch } from '../../skills/repo/sample.js';
import { never, world } from '../loop/helpers.js';
import { change, fixable } from '../loop/world.js';
import { served } from '../web/service.js';

/** Each night one item has drifted, and one fails again. */
async function nights(w, count) {
  for (let night = 0; night < count; night++) {
    delete w.target.values.item0;
    if (w.item('hard')?.blocker) reopen(w.journal, 'hard', 'kim');
    await w.run();
    w.reopenJournal();
  }
}

const busy = () =>
  world([...fixable(30), { id: 'hard', plans: [change({ no: 1 })] }], { gutter_failures: 999, gate_samples: 999 });
const caches = (folder) => readdirSync(folder).filter((name) => name.startsWith('cache-'));

it('holds no more after many nights than after few, and tells the same as the whole history does', async () => {
  const w = busy();
  await nights(w, 15);
  const few = serialize(w.journal.state).length;
  await nights(w, 30);
  expect(serialize(w.journal.state).length).toBeLessThan(1.05 * few);
  const whole = fold(w.journal.entries());
  expect(resultsOf(w.journal.state)).toEqual(resultsOf(whole));
  expect([whole.runs.length, whole.items.get('item0').attempts.length]).toEqual([45, 45]);
  expect(w.journal.runs().map(({ id, startedAt }) => [id, startedAt])).toEqual(
    whole.runs.map(({ id, startedAt }) => [id, startedAt]),
  );

  await undo(w.parts(), 'item7', 'kim', never);
  await rollback(w.parts(), 'kim', never);
  expect(w.target.values).toMatchObject({ item7: 'ok' });
});

it('opens by reading only what is newer than its cache, and shows an earlier run all the same', async () => {
  const w = busy();
  await nights(w, 12);
  const reading = vi.spyOn(Chain.prototype, 'soundRows');
  onTestFinished(() => reading.mockRestore());
  w.reopenJournal();
  expect(reading.mock.calls[0][0].seq).toBeGreaterThan(0.7 * w.journal.state.seq);

  const { read } = await served(w);
  expect(await read('/api/runs')).toHaveLength(12);
  expect((await read('runs/1/item?id=item0')).attempts).toMatchObject([{ run: 1, outcome: 'proven' }]);
  expect((await read('runs/3')).counts).toMatchObject({ fixed: 30, escalated: 1 });
});

it.each([
  ['gone', (file) => rmSync(file)],
  ['damaged', (file) => writeFileSync(file, 'This is no database. '.repeat(99))],
  [
    'of another history',
    async (file) => {
      const other = busy();
      await nights(other, 2);
      cpSync(join(other.folder, caches(other.folder)[0]), file);
    },
  ],
])('is none the worse for a cache that is %s', async (_, spoil) => {
  const w = busy();
  await nights(w, 4);
  const [state, runs] = [w.journal.state, w.journal.runs()];
  w.journal.close();
  await spoil(join(w.folder, caches(w.folder)[0]));
  w.journal = new Journal(w.folder);
  expect([w.journal.state, w.journal.runs()]).toEqual([state, runs]);
});

it('finds damage behind the cache in a report, and the watchdog does too', async () => {
  const w = busy();
  await nights(w, 4);
  w.journal.close();
  const target = scratch();
  cpSync(w.folder, join(target, 'sim'), { recursive: true });
  new Database(join(target, 'sim/journal.db'))
    .exec('DROP TRIGGER no_update; UPDATE events SET at = 1 WHERE seq = 5')
    .close();
  w.journal = new Journal(join(target, 'sim'));
  expect(() => [...w.journal.entries()]).toThrow(/damaged at entry 5/);
  const watch = new Watch({ name: 'web' }, target, { alerts: { stale_seconds: 1, late_seconds: 1 }, answers: 'none' });
  watch.verify();
  expect(watch.alarms(w.now)).toMatchObject([{ kind: 'unreadable', text: expect.stringContaining('entry 5') }]);
});
