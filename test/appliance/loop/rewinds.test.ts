import { describe, expect, it, onTestFinished } from 'vitest';
import { digestText } from '../../../appliance/cli/digest.js';
import { statusOf } from '../../../appliance/cli/status.js';
import { Outage } from '../../../appliance/errors.js';
import { scan } from '../../../appliance/loop/scan.js';
import { rollback } from '../../../appliance/loop/undo.js';
import { BusyServer } from './bystanders.js';
import { never } from './helpers.js';
import { Server } from './server.js';
import { fixable, good } from './world.js';

const DAY = 86_400_000;
const withSnapshots = (specs) => Object.assign(new Server(specs), { inService: false });

/** A run that was killed in the middle of its change, this long ago. */
async function killed(ago) {
  const s = withSnapshots(fixable(1));
  s.fault = (effect, side) => {
    if (s.target.values.item0 && (effect === 'apply' || side === 'before')) throw new Error('killed');
  };
  await expect(s.run()).rejects.toThrow();
  s.fault = () => {};
  s.now += ago;
  return s;
}

describe('a resumed run', () => {
  it('restores a recent snapshot, and undoes in place of an old one', async () => {
    for (const [ago, restores, undos] of [
      [60_000, 1, 0],
      [3 * DAY, 0, 1],
    ]) {
      const s = await killed(ago);
      await s.run();
      expect([s.count('restore'), s.count('unwind'), s.item('item0').state]).toEqual([restores, undos, 'FIXED']);
    }
  });

  it.each([
    [true, 1],
    [false, 0],
  ])('waits for a person where it cannot undo; rewind = %s', async (rewind, restores) => {
    const s = await killed(3 * DAY);
    s.left = ['the data folder'];
    await expect(s.run()).rejects.toThrow(/the data folder.*last 72 h/);
    expect(s.count('restore')).toBe(0);
    await s.run({ rewind });
    expect([s.count('restore'), s.journal.state.open]).toEqual([restores, undefined]);
    expect([...s.journal.state.blockers.values()].some(({ alarm }) => alarm)).toBe(!rewind);
  });
});

describe('a search for a culprit', () => {
  it.each([
    ['during a probe', (s, name) => name === 'apply' && s.count('restore') === 2],
    ['between two probes', (s, name) => name === 'restart' && s.count('restore') === 2],
  ])('ends with no further restart, and with the other fixes in place, when use begins %s', async (_, isTime) => {
    const spoiler = { id: 'spoiler', upstream: good('spoiler', { 'at-boot': 'victim' }) };
    const s = new BusyServer([...fixable(4), spoiler, { id: 'victim', passing: true }], {}, 1);
    onTestFinished(() => s.close());
    s.inService = false;
    s.fault = (name, side) => side === 'after' && isTime(s, name) && s.bystand(() => 0.9);
    expect(await s.run({ noModel: true })).toMatchObject({ outcome: 'complete' });
    expect(s.target.values).toMatchObject({ row0: 'theirs 0', item0: 'ok', item1: 'ok', item2: 'ok', item3: 'ok' });
    expect([...s.journal.state.blockers.values()].filter(({ alarm }) => alarm)).toEqual([]);
  });
});

describe('rollback', () => {
  it('asks first, and saves the present state where no run will drop it', async () => {
    const s = withSnapshots(fixable(1));
    await s.run();
    s.now += DAY;
    s.target.values.row = 'written since';
    const consent = async ({ rewindsMs }) => Promise.reject(new Error(`${Math.floor(rewindsMs / DAY)} day`));
    await expect(rollback(s.parts(), 'me', never, { consent })).rejects.toThrow('1 day');
    expect(s.target.values.row).toBeDefined();
    const { saved } = await rollback(s.parts(), 'me', never);
    expect(s.target.values).toEqual({});
    await s.run();
    expect(s.snapshots.get(saved).values.row).toBe('written since');
  });

  it('of a run in service undoes, also where snapshots are to be had', async () => {
    const s = new Server(fixable(1));
    await s.run();
    s.inService = false;
    expect(await rollback(s.parts(), 'me', never)).toMatchObject({ saved: undefined, rewindsMs: undefined });
    expect([s.target.values, s.count('restore')]).toEqual([{}, 0]);
  });
});

const digestOf = (s) =>
  digestText(
    statusOf({ config: { answers: 'none.yaml' }, name: 'here', settings: { limits: s.limits } }, s.journal.state),
  );

describe("an application's data", () => {
  const harmful = (also = { service: 'down' }) =>
    Object.assign(withSnapshots([...fixable(2), { id: 'a', stage: 1, upstream: good('a', also) }]), {
      cheapUndo: false,
    });
  const ROW = ['/srv/book was written'];

  it('is not in the way on an idle target, whose rewinds the digest counts', async () => {
    const s = harmful();
    await s.run({ noModel: true });
    expect([s.count('restore'), s.item('item0').state]).toEqual([1, 'FIXED']);
    expect(digestOf(s)).toMatch(/Rewinds threw away \d+ s of the target's own work/);
  });

  it('is never rewound on a target that is in use from the start, which is not rebooted either', async () => {
    const s = Object.assign(harmful(), { signs: ROW });
    await s.run({ noModel: true });
    expect([s.count('restore'), s.count('unwind'), s.boots, s.item('item0').state]).toEqual([
      0,
      1,
      0,
      'AWAITING_PROOF',
    ]);
    expect(digestOf(s)).toMatch(/is in service.*srv.book/);
  });

  it('is never rewound, at whatever moment of the run the first row is written', async () => {
    for (const also of [{ service: 'down' }, { boot: 'broken' }, { 'at-boot': 'item0' }]) {
      const idle = harmful(also);
      await idle.run({ noModel: true });
      expect(idle.count('restore')).toBeGreaterThan(0);
      for (let moment = 1; moment < idle.log.length; moment++) {
        const s = harmful(also);
        let restores;
        s.fault = (_, side) => {
          if (side === 'before' || s.log.length < moment || restores !== undefined) return;
          [s.signs, restores] = [ROW, s.count('restore')];
        };
        await s.run({ noModel: true, reboot: true });
        expect([s.count('restore'), s.journal.state.open], `${JSON.stringify(also)} ${moment}`).toEqual([
          restores,
          undefined,
        ]);
        expect([s.target.values.service, s.target.values.boot]).toEqual([undefined, undefined]);
      }
    }
  });

  it('is not rewound on a target that cannot be asked, until a person says so', async () => {
    const s = harmful();
    Object.defineProperty(s, 'signs', {
      get() {
        if (s.target.values.service === 'down') throw new Outage('ssh', 'no answer');
        return [];
      },
    });
    await expect(s.run({ noModel: true })).rejects.toThrow('run --rewind');
    expect(s.count('restore')).toBe(0);
    s.specs.set('a', { id: 'a' });
    await s.run({ noModel: true, rewind: true });
    expect([s.count('restore'), s.target.values.service]).toEqual([1, undefined]);
  });

  it('is proven by a scan after a reboot, where its use began in the middle of the run', async () => {
    const s = withSnapshots(fixable(1));
    s.fault = (effect) => effect === 'grade' && (s.signs = ROW);
    await s.run();
    expect([s.boots, s.item('item0').state]).toEqual([0, 'AWAITING_PROOF']);
    await s.reboot();
    await scan(s.parts(), never);
    expect(s.item('item0').state).toBe('FIXED');
  });

  it.each([
    [undefined, 0],
    [true, 1],
  ])('is rewound by a rollback only on request: %s', async (rewind, restores) => {
    const s = withSnapshots(fixable(1));
    await s.run();
    s.signs = ROW;
    await rollback(s.parts(), 'me', never, { rewind });
    expect([s.count('restore'), s.target.values]).toEqual([restores, {}]);
  });
});
