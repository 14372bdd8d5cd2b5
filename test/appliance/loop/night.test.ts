import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { assert, describe, expect, onTestFinished, test, vi } from 'vitest';
import { sha256 } from '../../../appliance/support/digest.js';
import { Outage } from '../../../appliance/errors.js';
import { Journal } from '../../../appliance/journal/store.js';
import { cardOf } from '../../../appliance/fleet/card.js';
import { standingOf } from '../../../appliance/standing/standing.js';
import { resultsOf } from '../../../appliance/journal/views.js';
import { fold } from '../../../appliance/journal/fold.js';
import { gates } from '../../../appliance/loop/gates.js';
import { readHeartbeat } from '../../../appliance/loop/heartbeat.js';
import { abandon, lift, reopen, requestStop } from '../../../appliance/loop/operations.js';
import { run } from '../../../appliance/loop/run.js';
import { scan } from '../../../appliance/loop/scan.js';
import { rollback, undo } from '../../../appliance/loop/undo.js';
import { troublesOf } from '../../../appliance/fleet/alarms.js';
import { at, never, story, world } from './helpers.js';
import { change, fixable, good } from './world.js';

const minute = 60_000;
const noModel = { noModel: true };
const blocker = (w, key) => w.journal.state.blockers.get(key);

/** Nothing at all happens after this point, as after `kill -9`. */
async function killed(w, effect, nth = 1) {
  at(
    w,
    effect,
    () => {
      w.fault = w.journal.update = () => {
        throw new Error('killed');
      };
      w.fault();
    },
    { nth },
  );
  await expect(w.run()).rejects.toThrow('killed');
  w.fault = () => {};
  w.reopenJournal();
  w.log = [];
}

describe('blockers', () => {
  test('one cause is one blocker, and its items wake by themselves', async () => {
    const w = world(['a', 'b'].map((id) => ({ id, upstream: change({ [id]: 'ok' }, { repository: true }) })));
    expect((await w.run()).items).toMatchObject(
      Array(2).fill({ state: 'BLOCKED_EXTERNAL', attempts: 0, wake: 'Add one' }),
    );
    await w.run();
    expect([[...blocker(w, 'repo').items], w.count('apply')]).toEqual([['a', 'b'], 1]);
    w.repository = true;
    expect((await w.run()).open).toBe(0);
  });

  test('a waiver skips an item until it is gone', async () => {
    const obstacle = { key: 'waiver', state: 'SKIPPED', owner: 'kim', reason: 'Accepted', wake: 'It expires' };
    const w = world([{ id: 'a', obstacle, upstream: good('a') }]);
    expect(await w.run()).toMatchObject({ open: 0, items: [{ state: 'SKIPPED' }] });
    w.specs.get('a').obstacle = undefined;
    expect((await w.run()).items).toMatchObject([{ state: 'FIXED' }]);
  });

  test.each([
    ["a new operator's fix", (w) => (w.specs.get('a').operator = good('a'))],
    ['a rung that was withheld', (w) => (w.specs.get('a').upstream = good('a'))],
    ['changed content', (w) => Object.assign(w.specs.get('a'), { revision: '2', plans: [good('a')] })],
    [
      'reopen',
      (w) => {
        w.specs.get('a').plans = [good('a')];
        reopen(w.journal, 'a', 'kim');
      },
    ],
  ])('a dead letter is not worked out again, until %s', async (_, happen) => {
    const w = world([{ id: 'a' }]);
    await w.run();
    w.log = [];
    expect((await w.run()).items).toMatchObject([{ blocker: 'dead:a' }]);
    expect(['apply', 'info'].map(w.count)).toEqual([0, 0]);
    happen(w);
    expect((await w.run()).open).toBe(0);
  });

  test('a first failure raises a WARNING Sign, and identical ones across runs a BLOCK Sign; success resolves it', async () => {
    const w = world([{ id: 'a', upstream: change({}) }]);
    const levels = [];
    for (let night = 0; night < 5; night++) {
      if (night > 0) reopen(w.journal, 'a', 'kim');
      await w.run(noModel);
      w.reopenJournal();
      levels.push(blocker(w, 'sign:a')?.level);
    }
    expect(levels).toEqual(['WARNING', 'WARNING', 'WARNING', 'WARNING', 'BLOCK']);
    expect((await w.run()).items[0].reason).toMatch(/^a has failed 5 times/);
    expect(w.requests).toEqual([]);
    w.specs.get('a').operator = good('a');
    await w.run();
    expect(w.journal.state.blockers.size).toBe(0);
  });

  test('a change to the grader raises a CRITICAL Sign, which stops the run after its proof', async () => {
    const w = world([
      ...fixable(1),
      { id: 'bad', stage: 1, upstream: good('bad', { grader: 'edited' }) },
      { id: 'z', stage: 2, upstream: good('z') },
    ]);
    await w.run();
    expect(w.states()).toEqual({ item0: 'FIXED', bad: 'WAITING_FOR_OPERATOR', z: 'WAITING_FOR_OPERATOR' });
    expect(w.item('bad').attempts[0].reverted).toBe('checkpoint');
    await w.run(noModel);
    expect([w.item('z').state, blocker(w, 'critical:bad').alarm]).toEqual(['FIXED', true]);
    lift(w.journal, 'critical:bad', 'kim');
    expect(blocker(w, 'critical:bad')).toBeUndefined();
  });

  test('an error about one item blocks that item alone', async () => {
    const w = world([{ id: 'a' }, ...fixable(1)]);
    at(w, 'brief', () => JSON.parse('nonsense'));
    await w.run();
    expect(w.states()).toEqual({ a: 'WAITING_FOR_OPERATOR', item0: 'FIXED' });
  });
});

describe('gates', () => {
  const undoneAtBoot = (count) =>
    fixable(count, 'bad').map(({ id }) => ({ id, upstream: good(id), derived: good(id, { [`${id}-b`]: 'x' }) }));
  const forgetting = (w, count) =>
    at(w, 'restart', () => fixable(count, 'bad').forEach(({ id }) => (w.target.values[id] = 'lost')));

  test('under 80% of completions verified, changes go one at a time', async () => {
    const w = world([...fixable(14), ...undoneAtBoot(6)]);
    forgetting(w, 6);
    expect((await w.run()).open).toBe(0);
    expect(blocker(w, 'gate:completions').level).toBe('HOLD');
    expect(w.batches.slice(-6).map((batch) => batch.length)).toEqual(Array(6).fill(1));
  });

  test('under 60%, changes stop, across restarts, until the gate is lifted', async () => {
    const w = world([...fixable(10), ...undoneAtBoot(10)]);
    forgetting(w, 10);
    expect(await w.run()).toMatchObject({ outcome: 'gated', open: 10 });
    w.reopenJournal();
    expect(await w.run()).toMatchObject({ outcome: 'gated', open: 10 });
    lift(w.journal, 'gate:completions', 'kim');
    expect(await w.run()).toMatchObject({ run: 1, outcome: 'complete', open: 0 });
  });

  test('Signs that outlast their window fail their gate, unless they wait on a person', async () => {
    const specs = () =>
      fixable(4).map(({ id }) => ({ id, operator: change({}), upstream: change({}, { again: 1 }), plans: [good(id)] }));
    const limits = { gate_samples: 3, sign_window_minutes: 0.01 };
    expect((await world(specs(), limits).run()).reason).toMatch(/Failed items fixed in time: 0%/);
    const waiting = world(specs(), { ...limits, sign_window_minutes: 5 });
    await waiting.run(noModel);
    expect(gates(waiting.journal.state, waiting.now + 60 * minute, waiting.limits)[1].level).toBe('PASS');
  });

  test('a long outage holds the run, a longer one halts it, and the gate recovers within a day', async () => {
    const w = world(fixable(2));
    w.fault = (name) => {
      if (name === 'survey') throw new Outage('link', 'No route');
    };
    await expect(w.run()).rejects.toThrow(/link does not recover: No route/);
    expect(w.events('blocked').map(({ blocker }) => blocker.level)).toEqual(['HOLD', 'FAIL']);
    expect(gates(w.journal.state, w.now, w.limits)[2].level).toBe('FAIL');
    w.fault = () => {};
    expect((await w.run()).outcome).toBe('gated');
    w.now += 25 * 60 * minute;
    expect((await w.run()).open).toBe(0);
  });
});

describe('outages', () => {
  test('the waits double, with jitter, and no attempt is charged', async () => {
    const w = world(fixable(1));
    let left = 5;
    w.fault = (name) => {
      if (name === 'save' && left-- > 0) throw new Outage('host', 'Restarting');
    };
    expect((await w.run()).items).toMatchObject([{ state: 'FIXED', attempts: 1 }]);
    const waits = [...w.journal.entries()]
      .filter(({ event }) => event.type === 'outage')
      .map(({ at, event }) => event.until - at);
    expect(waits.map((ms, i) => ms >= 1000 * 2 ** i && ms < 2000 * 2 ** i)).toEqual(Array(5).fill(true));
  });

  test('a target that hangs between attempts is restored', async () => {
    const w = world([...fixable(1), { id: 'b', stage: 1, derived: good('b') }]);
    at(w, 'brief', () => (w.target.values.power = 'off'), { side: 'before' });
    expect((await w.run()).open).toBe(0);
    expect(w.count('restore')).toBe(1);
  });

  test('a change is not charged while the target is unwell without it', async () => {
    const w = world(fixable(1));
    at(w, 'apply', () => (w.unwell = true));
    await expect(w.run()).rejects.toThrow(/unhealthy with the change reverted/);
    await expect(w.run()).rejects.toThrow(/before any change: mission/);
    w.unwell = false;
    await w.run();
    expect([story(w, 'item0'), w.count('restore')]).toEqual([['upstream released', 'upstream proven'], 1]);
  });

  test.each([new Error('The snapshot is damaged'), new Outage('host', 'Gone')])(
    'a restore that fails with %o halts the run',
    async (error) => {
      const w = Object.assign(
        world([
          { id: 'a', upstream: change({ a: 'wrong' }) },
          { id: 'z', stage: 1, upstream: good('z') },
        ]),
        { cheapUndo: false },
      );
      w.fault = (name) => {
        if (name === 'restore') throw error;
      };
      await expect(w.run(noModel)).rejects.toThrow(/could not be restored/);
      expect([w.journal.state.run.outcome, w.count('apply')]).toEqual(['halted', 1]);
    },
  );

  test('a target that would not survive a restart anyway blames no fix', async () => {
    const w = world(fixable(2));
    w.target.values.boot = 'broken';
    await expect(w.run()).rejects.toThrow(/even without the changes of this run/);
    expect(w.states()).toEqual({ item0: 'AWAITING_PROOF', item1: 'AWAITING_PROOF' });
    expect(w.target.changes).toHaveLength(2);
  });

  test('a service that is slow to start after the restart sets off no search for a culprit', async () => {
    const w = world(fixable(2));
    const failsUntil = { at: 0 };
    w.fault = (name) => {
      if (name === 'restart') failsUntil.at = w.now + 20_000;
      w.unwell = w.now < failsUntil.at;
    };
    expect([(await w.run()).open, w.count('restart'), w.count('health')]).toEqual([0, 1, 4]);
  });

  test('a grader that falls silent halts the run, and takes no fix back', async () => {
    const w = world(fixable(3).map((spec) => ({ ...spec, mute: (w) => w.count('restart') > 0 })));
    await expect(w.run()).rejects.toThrow(/no verdict on most items/);
    expect(w.target.changes).toHaveLength(3);
  });
});

describe('stopping and resuming', () => {
  test('after a kill it restores before it connects, and repeats no finished work', async () => {
    const w = world(fixable(4), { batch_size: 2 });
    await killed(w, 'apply', 2);
    await expect(scan(w.parts(), never)).rejects.toThrow(/interrupted/);
    expect(await w.run()).toMatchObject({ run: 1, open: 0 });
    expect(w.log.slice(0, 2)).toEqual(['restore', 'connect']);
    expect(['apply', 'survey'].map(w.count)).toEqual([1, 1]);
  });

  test('a signal leaves the target as last committed, and the resume keeps what happened since', async () => {
    const w = world(fixable(4), { batch_size: 2 });
    const stop = new AbortController();
    at(w, 'apply', () => stop.abort(), { nth: 2 });
    expect((await w.run({}, stop.signal)).outcome).toBe('stopped');
    expect(w.target.values).toEqual({ item0: 'ok', item1: 'ok' });
    w.target.values.orders = 'taken meanwhile';
    w.specs.get('item2').operator = good('item2', { service: 'down' });
    w.cheapUndo = false;
    expect(await w.run()).toMatchObject({ run: 1, open: 0 });
    expect(w.target.values.orders).toBe('taken meanwhile');
  });

  test('a run takes up what another process writes in the journal', async () => {
    const w = world(fixable(4), { batch_size: 1 });
    const other = new Journal(w.folder);
    onTestFinished(() => other.close());
    at(w, 'apply', () => requestStop(other, 'kim'));
    expect(await w.run()).toMatchObject({ outcome: 'stopped', reason: 'Stopped by kim' });
    expect(resultsOf(other.refresh()).map(({ state }) => state)).toEqual([
      'AWAITING_PROOF',
      'QUEUED',
      'QUEUED',
      'QUEUED',
    ]);
  });

  test('a deadline leaves time for the proof, and the next run takes the rest', async () => {
    const w = world(fixable(60), { batch_size: 1 });
    const until = w.now + 12 * minute;
    const { outcome, items } = await w.run({ until });
    expect([outcome, w.now <= until]).toEqual(['deadline', true]);
    expect([items[0], items[59]]).toMatchObject([
      { state: 'FIXED' },
      { state: 'WAITING_FOR_OPERATOR', wake: 'The next run' },
    ]);
    expect(await w.run()).toMatchObject({ run: 2, open: 0 });
    expect(fold(w.journal.entries()).runs[0].results).toEqual(items);
  });

  test('changes stop, with an alarm, before checkpoints fill the disk', async () => {
    const w = world(fixable(2), { batch_size: 1 });
    at(w, 'apply', () => (w.free = 2e9));
    await w.run();
    expect([w.states(), blocker(w, 'space').alarm]).toEqual([{ item0: 'FIXED', item1: 'BLOCKED_EXTERNAL' }, true]);
  });

  test('checkpoints stay bounded from run to run', async () => {
    const w = world(fixable(5));
    for (const id of w.specs.keys()) await w.run({ only: [id] });
    expect(w.snapshots.size).toBe(3);
  });

  test('a second run is refused even from another state folder, until the first process is dead', async () => {
    const w = world(fixable(1));
    const hold = `require('net').createServer().listen('\\0stigwright-' + process.argv[1], () => console.log('held'))`;
    const child = spawn(process.execPath, ['-e', hold, sha256(w.lockKey)]);
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    await expect(w.run()).rejects.toThrow(/already working on this target/);
    child.kill('SIGKILL');
    await once(child, 'exit');
    const twin = Object.assign(world([]), { lockKey: w.lockKey });
    expect((await Promise.allSettled([w.run(), twin.run()])).map(({ status }) => status)).toEqual([
      'fulfilled',
      'rejected',
    ]);
  });

  test('the heart beats during a long effect, and stops with the run', async () => {
    const w = world(fixable(1), { heartbeat_seconds: 0.01 });
    const parts = w.parts();
    const { apply } = parts.workspace.executor;
    parts.workspace.executor.apply = async (...args) => {
      w.now += minute;
      await vi.waitFor(() => expect(readHeartbeat(w.folder).at).toBe(w.now), { timeout: 30_000 });
      return apply(...args);
    };
    expect((await run(parts, {}, never)).open).toBe(0);
    expect(readHeartbeat(w.folder)).toBeUndefined();
  });
});

describe('taking work back', () => {
  test('rollback goes to before the latest run that changed something', async () => {
    const w = world(fixable(2));
    await w.run({ only: ['item0'] });
    await w.run();
    await w.run();
    expect((await rollback(w.parts(), 'kim', never)).run).toBe(2);
    expect([w.target.values, w.states()]).toEqual([{ item0: 'ok' }, { item0: 'FIXED', item1: 'QUEUED' }]);
    await expect(rollback(w.parts(), 'kim', never)).rejects.toThrow(/nothing to roll back/);
    expect((await w.run()).open).toBe(0);
  });

  test('a rollback is not said to have taken back an item that was never tried', async () => {
    const w = world(fixable(2));
    await w.run({ only: ['item0'] });
    await rollback(w.parts(), 'kim', never);
    const { items } = w.journal.state;
    expect([...items.values()].map(({ reason }) => reason.includes('Rolled back'))).toEqual([true, false]);
  });

  test('a run that resumes after a kill names the change that was cut off', async () => {
    const w = world(fixable(1));
    await killed(w, 'apply');
    await w.run();
    expect(w.journal.state.run.warnings.get('interruption').detail).toContain('item0');
  });

  test('rollback gives up a run that was killed in its first change', async () => {
    const w = world(fixable(1));
    await killed(w, 'apply');
    await rollback(w.parts(), 'kim', never);
    expect([w.target.values, w.journal.state.run.outcome]).toEqual([{}, 'rolled_back']);
  });

  test('a rollback whose restore failed is finished by the next', async () => {
    const w = world(fixable(1));
    await w.run();
    at(w, 'restore', () => assert.fail('The hypervisor is gone'), { side: 'before' });
    await expect(rollback(w.parts(), 'kim', never)).rejects.toThrow(/could not be restored/);
    await rollback(w.parts(), 'kim', never);
    expect([w.target.values, w.journal.state.open]).toEqual([{}, undefined]);
  });

  test('a run that is stopped after a failed proof says so, and the watchdog alarms', async () => {
    const w = world([{ id: 'a', upstream: good('a', { boot: 'broken' }) }]);
    const stop = new AbortController();
    at(w, 'diagnose', () => stop.abort());
    expect((await w.run({}, stop.signal)).reason).toContain('may still hold a change that failed its proof');
    expect(
      troublesOf({ card: cardOf(w.journal.state, standingOf(w.journal.state, [], w.now)) }, {}, w.now),
    ).toMatchObject([{ kind: 'halted' }]);
  });

  test('undo waits until later changes are proven, and checks health before it changes anything', async () => {
    const w = world(fixable(2));
    await w.run({ only: ['item0'] });
    const stop = new AbortController();
    at(w, 'restart', () => stop.abort());
    await w.run({}, stop.signal);
    await expect(undo(w.parts(), 'item0', 'kim', never)).rejects.toThrow('not proven yet');
    await w.run();
    w.log = [];
    await undo(w.parts(), 'item0', 'kim', never);
    expect(w.log.filter((effect) => ['health', 'takeBack'].includes(effect))).toEqual(['health', 'takeBack', 'health']);
  });

  test('undo takes one fix back, and it stays undone until it is asked for', async () => {
    const w = world([...fixable(1), { id: 'a', upstream: good('a', { bonus: 'ok' }) }, { id: 'bonus', stage: 1 }]);
    await w.run();
    expect((await undo(w.parts(), 'a', 'kim', never)).reopened).toEqual(['bonus']);
    await w.run(noModel);
    expect([w.target.values, w.item('a').reason]).toEqual([{ item0: 'ok' }, 'Its fix was undone by kim']);
    expect((await w.run({ only: ['a'] })).open).toBe(0);
  });

  test('undo names the later change that is in its way, and rewinds nothing', async () => {
    const w = world(['a', 'b'].map((id) => ({ id, upstream: good(id, { shared: id }) })));
    await w.run();
    await expect(undo(w.parts(), 'a', 'kim', never)).rejects.toThrow(/shared changed again with b/);
    expect([w.states(), w.count('restore')]).toEqual([{ a: 'FIXED', b: 'FIXED' }, 0]);
  });

  test('abandon ends the open run and its blockers, and restores nothing', async () => {
    const w = world([
      { id: 'a', obstacle: { key: 'k', state: 'SKIPPED', owner: 'o', reason: 'r', wake: 'w' } },
      ...fixable(1),
    ]);
    await killed(w, 'apply');
    w.target = { values: {}, booted: {}, changes: [] };
    abandon(w.journal, 'kim');
    expect([w.journal.state.runs[0].outcome, w.journal.state.blockers.size]).toEqual(['abandoned', 0]);
    expect(await w.run()).toMatchObject({ run: 2, open: 0 });
    expect([w.count('restore'), w.snapshots.size]).toEqual([0, 3]);
  });
});
