import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../../../appliance/journal/store.js';
import { signMissed } from '../../../appliance/fleet/missed.js';
import { scheduleConfig } from '../../../appliance/support/schedule.js';
import { Watch } from '../../../appliance/service/watchdog/watch.js';
import { using } from '../../../appliance/support/using.js';
import { scratch } from '../../skills/repo/sample.js';
import { configured } from '../cli/bin.js';
import { world } from '../loop/helpers.js';
import { fixable } from '../loop/world.js';

const schedule = scheduleConfig.parse({ at: '22:00', until: '06:00' });
const at = (day, hour) => new Date(2030, 0, day, hour).getTime();

async function night(w, day) {
  w.now = at(day, 22);
  signMissed(w.journal, schedule, 900_000, w.now);
  await w.run();
  return w.journal.state.blockers.get('missed');
}

it('writes a WARNING Sign for the nights before a run that nothing else was there to notice', async () => {
  const w = world(fixable(1));
  expect([await night(w, 1), await night(w, 2)]).toEqual([undefined, undefined]);
  expect(await night(w, 6)).toMatchObject({
    level: 'WARNING',
    reason: expect.stringContaining('nor did the 2 before it'),
  });
  expect(await night(w, 7)).toBeUndefined();
});

it('has the watchdog alarm when a run is late, and write the Sign once it can no longer start', async () => {
  const [w, folder] = [world(fixable(1)), scratch()];
  await night(w, 1);
  w.journal.close();
  cpSync(w.folder, join(folder, 'sim'), { recursive: true });
  const watch = new Watch({ name: 'web', schedule }, folder, {
    alerts: { stale_seconds: 300, late_seconds: 900 },
    answers: 'none',
  });
  const look = (now) => [
    watch.alarms(now).map(({ key }) => key),
    using(new Journal(join(folder, 'sim')), ({ state }) => state.blockers.get('missed')?.count),
  ];
  const alarm = [`web never_started ${at(2, 22)}`];
  expect([at(2, 23), at(3, 7), at(3, 8)].map(look)).toEqual([
    [alarm, undefined],
    [alarm, 1],
    [alarm, 1],
  ]);
});

it('keeps `run --scheduled` inside the window', async () => {
  const hour = (ahead) => `${(new Date().getHours() + ahead + 24) % 24}:00`;
  const within = (from, to) =>
    configured({ 'a.txt': '' }, `schedule = { at = "${hour(from)}", until = "${hour(to)}" }`);
  expect((await within(-5, -2).cli('run', '--scheduled', '--no-model')).stderr).toContain('is closed');
  expect(await within(-2, 3).json('run', '--scheduled', '--no-model')).toMatchObject({ outcome: 'complete' });
});
