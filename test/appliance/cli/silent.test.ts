/** Faults that once passed without a word, or took more down with them than they had to. */
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { cardOf } from '../../../appliance/fleet/card.js';
import { Journal } from '../../../appliance/journal/store.js';
import { lastDue, scheduleConfig, windowEnd } from '../../../appliance/support/schedule.js';
import { missedStart, troublesOf } from '../../../appliance/fleet/alarms.js';
import { Watch } from '../../../appliance/service/watchdog/watch.js';
import { standingOf } from '../../../appliance/standing/standing.js';
import { Scheduler } from '../../../appliance/web/runs/scheduler.js';
import { SCHEDULE } from '../../../appliance/web/tokens.js';
import { configured, patch } from './bin.js';
import { at as during, world } from '../loop/helpers.js';
import { fixable } from '../loop/world.js';
import { served, stationFor } from '../web/service.js';

const HOUR = 3_600_000;
const alerts = { stale_seconds: 300, late_seconds: 900 };
const schedule = scheduleConfig.parse({ at: '22:00', until: '06:00' });
const at = (day, hour) => new Date(2026, 5, day, hour).getTime();
const scheduler = () => new Scheduler(schedule, 900_000);

describe('a clock that is wrong', () => {
  it('silences neither the scheduler nor the watchdog by one run that was years ahead', async () => {
    const w = world(fixable(1));
    await w.run();
    const card = cardOf(w.journal.state, standingOf(w.journal.state, [], w.now));
    const nightly = scheduler();
    nightly.due(w.now, card.run);
    expect(nightly.due(at(1, 22), card.run)).toEqual({ until: at(2, 6) });
    const troubles = [
      ...troublesOf({ card }, alerts, at(1, 23)),
      ...missedStart(schedule, [{ card }], alerts, at(1, 23)),
    ];
    expect(troubles.map(({ kind }) => kind)).toEqual(['clock', 'never_started']);
  });

  it('does not pass over a night that comes again because it was put back', () => {
    const [nightly, run] = [scheduler(), { openedAt: at(2, 22) + 1000, openedBy: SCHEDULE, outcome: 'complete' }];
    nightly.due(at(2, 22));
    expect(nightly.due(at(2, 8), run)).toBeUndefined();
    expect(nightly.due(at(2, 22), run)).toEqual({ until: at(3, 6) });
    expect(nightly.due(at(2, 23), run)).toBeUndefined();
  });

  it.each([
    ['02:00', '03:00', '2026-03-08T12:00Z', 1],
    ['02:30', '03:15', '2026-03-08T12:00Z', 0.75],
    ['22:00', '06:00', '2026-03-08T12:00Z', 7],
    ['22:00', '06:00', '2026-11-01T12:00Z', 9],
  ])('leaves the window from %s to %s short on the night before %s', (from, until, morning, hours) => {
    vi.stubEnv('TZ', 'America/New_York');
    onTestFinished(() => void vi.unstubAllEnvs());
    const window = scheduleConfig.parse({ at: from, until });
    const due = lastDue(window, Date.parse(morning));
    expect((windowEnd(window, due) - due) / HOUR).toBe(hours);
  });

  it('does not lengthen a run by being put back', async () => {
    const w = world(fixable(9).map((spec, stage) => ({ ...spec, stage })));
    let offset = 0;
    w.clock.offset = () => offset;
    w.fault = (name, side) => void (name === 'apply' && side === 'after' && (w.now += HOUR));
    const slow = w.fault;
    during(w, 'grade', () => ((w.now -= 24 * HOUR), (offset -= 24 * HOUR), (w.fault = slow)));
    expect(await w.run({ until: w.now + 3 * HOUR })).toMatchObject({ outcome: 'deadline' });
    expect(w.journal.state.run.warnings.get('clock').detail).toContain('1440 minutes');
  });
});

describe("the night's run", () => {
  const run = (more) => ({ openedAt: at(1, 22), openedBy: SCHEDULE, ...more });

  it('resumes within its window after the service was restarted or killed', () => {
    expect([run({ outcome: 'stopped' }), run()].map((cut) => scheduler().due(at(2, 1), cut))).toEqual([
      { until: at(2, 6) },
      { until: at(2, 6) },
    ]);
    expect(scheduler().due(at(2, 7), run())).toBeUndefined();
  });

  it('stays stopped tonight once a person has stopped it, whenever it began', () => {
    const stopped = { outcome: 'stopped', stopRequestedBy: 'olga', endedAt: at(1, 23) };
    const runs = [run(stopped), run({ ...stopped, openedAt: at(1, 20) })];
    expect(runs.map((one) => scheduler().due(at(2, 1), one))).toEqual([undefined, undefined]);
    expect(scheduler().due(at(2, 22), runs[0])).toBeDefined();
  });
});

describe('a state folder in trouble', () => {
  async function afterARun() {
    const sample = configured({ 'a.txt': 'teh end\n' });
    writeFileSync(join(sample.home, 'fix.patch'), patch('a.txt', 'teh end', 'the end'));
    await sample.cli('run', '--no-model', '--rule', 'a.txt', '--fix', 'fix.patch');
    return { ...sample, folder: join(sample.home, 'state/targets/default') };
  }

  it('can be rolled back with a damaged memory, and never takes a lost journal for a new history', async () => {
    const { cli, home, folder } = await afterARun();
    writeFileSync(
      join(home, 'state/memory.db'),
      'This is no database, but it is long enough to be taken for one.'.repeat(9),
    );
    expect(await cli('rollback')).toMatchObject({ code: 0 });
    for (const lose of [truncateSync, rmSync]) {
      lose(join(folder, 'repo/journal.db'));
      for (const command of ['status', 'scan'])
        expect((await cli(command)).stderr).toMatch(/has had a history[^]*Restore it/);
      expect(new Watch({ name: 'default' }, folder, { alerts, answers: 'none' }).alarms(Date.now())).toMatchObject([
        { kind: 'unreadable' },
      ]);
    }
  });

  it('can be read where nothing can be written beside the journal', async ({ skip }) => {
    const w = world(fixable(1));
    await w.run();
    w.journal.close();
    // Root may write anywhere but in an immutable folder.
    const lock = (on) =>
      process.getuid()
        ? chmodSync(w.folder, on ? 0o500 : 0o700)
        : execFileSync('chattr', [on ? '+i' : '-i', w.folder], { stdio: 'ignore' });
    try {
      lock(true);
    } catch {
      skip('This file system cannot be made read-only for root.');
    }
    try {
      expect(new Journal(w.folder, { readonly: true }).state.run.outcome).toBe('complete');
      expect(existsSync(join(w.folder, 'journal.db-shm'))).toBe(false);
    } finally {
      lock(false);
    }
  });

  it('can be read on a full disk, and takes up again once there is room', async ({ skip }) => {
    const { cli, json, home } = await afterARun();
    const [state, copy] = [join(home, 'state'), join(home, 'copy')];
    cpSync(state, copy, { recursive: true });
    try {
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'full', state], { stdio: 'ignore' });
    } catch {
      skip('Only root can make a small file system.');
    }
    try {
      cpSync(copy, state, { recursive: true });
      expect(() => writeFileSync(join(state, 'filler'), Buffer.alloc(2 ** 22))).toThrow('ENOSPC');
      expect(await json('status')).toMatchObject({ outcome: 'complete', items: [{ state: 'FIXED' }] });
      expect(await json('status', '--all')).toMatchObject({ targets: [{ outcome: 'complete', alarms: [] }] });
      expect(await cli('report', '-o', 'report.html')).toMatchObject({ code: 0 });
      expect(await cli('backup', '-o', 'state.tar.gz')).toMatchObject({ code: 0 });
      expect(await cli('scan')).toMatchObject({ code: 1, stderr: expect.stringContaining('free space') });
      rmSync(join(state, 'filler'));
      expect(await cli('scan')).toMatchObject({ code: 0 });
    } finally {
      execFileSync('umount', [state]);
    }
  });

  it('costs the service only its lessons where the memory is damaged', async () => {
    const w = world(fixable(1));
    await w.run();
    w.memory.close();
    writeFileSync(join(w.folder, 'memory.db'), 'This is no database. '.repeat(99));
    const { read } = await served(w);
    expect((await read('/api/lessons')).error).toContain('memory.db');
    expect((await read('runs/1/item?id=item0')).item.status).toBe('fixed');
  });

  it('costs the service only the target whose journal is damaged', async () => {
    const [well, sick] = [world(fixable(1)), world([])];
    await well.run();
    sick.journal.close();
    truncateSync(sick.journal.chain.file, 150);
    const { read, ask } = await served(well, {}, { others: [stationFor('sick', sick)] });
    expect(await read('/api/targets')).toMatchObject([
      { id: 'sim', run: 1, problem: null },
      { id: 'sick', problem: expect.stringContaining('journal.db') },
    ]);
    expect([(await ask('/healthz')).status, (await ask('runs/latest')).status]).toEqual([503, 200]);
  });
});

it('leaves others their event streams when one reader has used up its own', async () => {
  const { ask, keys } = await served(world([]));
  const streams = [];
  for (let open = 0; open < 65; open++) streams.push(await ask('events', { token: keys.ada }));
  streams.push(await ask('events'));
  expect(streams.slice(-3).map(({ status }) => status)).toEqual([200, 503, 200]);
  await Promise.all(streams.map(({ body }) => body.cancel()));
});
