/** Nothing is applied against what a person has decided, or asked for. */
import { describe, expect, it } from 'vitest';
import { decideOn } from '../../../appliance/changes/decide.js';
import { viewOfSet } from '../../../appliance/changes/view.js';
import { recordOfRun } from '../../../appliance/evidence/record.js';
import { approve, reopen, withdrawApproval } from '../../../appliance/loop/operations.js';
import { scan } from '../../../appliance/loop/scan.js';
import { standingOf } from '../../../appliance/standing/standing.js';
import { never } from './helpers.js';
import { Server } from './server.js';
import { change, fixable, good } from './world.js';

const HOUR = 3_600_000;
const rule = (s, approved, ...names) => decideOn(s.journal, 'here', { approved, names }, 'board');
const view = ({ journal: { state } }, approval = 'none') => viewOfSet(state.changeSet, approval, state);
const standings = (...args) => Object.fromEntries(view(...args).entries.map(({ id, standing }) => [id, standing]));

describe("a board's decision", () => {
  it('stands through later rehearsals, for as long as the change is the same', async () => {
    const s = new Server(fixable(3));
    await s.rehearse();
    rule(s, false, 'item0');
    rule(s, true, 'item1');
    await s.rehearse();
    expect(standings(s)).toEqual({ item0: 'rejected', item1: 'approved', item2: 'held' });
    await s.apply();
    expect(s.batches.flat()).toEqual(['item1']);
  });

  it.each([true, false])('does not pass to another change, which waits: approved = %s', async (approved) => {
    const s = new Server(fixable(1));
    await s.rehearse();
    rule(s, approved, 'item0');
    await s.rehearse([{ id: 'item0', upstream: good('item0', { another: 'way' }) }]);
    await s.apply();
    expect([standings(s), s.batches]).toEqual([{ item0: 'held' }, []]);
    await s.rehearse();
    expect(standings(s)).toEqual({ item0: approved ? 'approved' : 'rejected' });
  });

  it('to approve a part holds the rest back, also once that part is applied', async () => {
    const s = new Server(fixable(2));
    await s.rehearse();
    rule(s, true, 'item0');
    await s.apply({ reboot: true });
    expect(standings(s)).toEqual({ item0: 'applied', item1: 'held' });
    expect(view(s).summary.join()).toContain('To be applied: 0.');
    await s.rehearse(fixable(2), { only: ['item1'] });
    expect(standings(s)).toEqual({ item1: 'held' });
  });

  it('can be withdrawn, which lets nothing through', async () => {
    const s = new Server(fixable(2));
    await s.rehearse();
    rule(s, true, 'item0');
    rule(s, null, 'item0');
    await s.apply();
    expect([standings(s), s.batches]).toEqual([{ item0: 'held', item1: 'held' }, []]);
    expect(() => rule(s, null, 'item1')).toThrow('Nobody has decided');
  });

  it.each([false, null])('counts while the set is being applied: %s', async (approved) => {
    const s = new Server([0, 1].map((stage) => ({ id: `a${stage}`, stage, upstream: good(`a${stage}`) })));
    await s.rehearse();
    rule(s, true, 'a0', 'a1');
    s.fault = (effect, side) => effect === 'apply' && side === 'before' && rule(s, approved, 'a1');
    await s.apply();
    expect(s.batches).toEqual([['a0']]);
  });

  it('is what the rule waits for from then on, and is not lifted by `reopen`', async () => {
    const s = new Server(fixable(2));
    await s.rehearse();
    rule(s, true, 'item0');
    await s.apply();
    const reasonAfter = (approved) => (rule(s, approved, 'item1'), s.item('item1').reason);
    expect(reasonAfter(false)).toContain('board rejected it');
    expect(() => reopen(s.journal, 'item1', 'me')).toThrow('changes withdraw');
    expect([reasonAfter(null), reasonAfter(true)]).toEqual([
      'It is not approved',
      expect.stringContaining('is approved'),
    ]);
    expect(standings(s).item0).toBe('applied');
    await s.apply();
    expect(s.batches.flat()).toEqual(['item0', 'item1']);
  });

  it('to reject binds `run` too', async () => {
    const s = new Server(fixable(2));
    await s.rehearse();
    rule(s, false, 'item0');
    await s.run();
    expect([s.batches, s.item('item0').reason]).toEqual([[['item1']], expect.stringContaining('board rejected')]);
  });

  it('covers no plan that is derived in place of the approved one', async () => {
    const s = new Server([{ id: 'a', upstream: good('a'), derived: change({ a: 'ok' }, { byStructure: true }) }]);
    await s.rehearse();
    rule(s, true, 'a');
    s.differs = ['a'];
    await s.apply();
    expect([s.batches, s.item('a').reason]).toEqual([[], expect.stringContaining('no other change is approved')]);
  });
});

describe('a second rehearsal', () => {
  it("keeps the first one's pending changes, before its own", async () => {
    const s = new Server(fixable(2));
    await s.rehearse(undefined, { only: ['item1'] });
    await s.rehearse(undefined, { only: ['item0'] });
    expect(view(s).entries[0].facts).toContainEqual(['Rehearsed', expect.stringContaining('change set 1')]);
    await s.apply();
    expect(s.batches).toEqual([['item1'], ['item0']]);
  });

  it('drops one that is no longer needed', async () => {
    const s = new Server(fixable(1));
    await s.rehearse();
    await s.rehearse([{ id: 'item0', passing: true }]);
    expect(standings(s)).toEqual({});
  });

  it('drops one that has failed in it', async () => {
    const s = new Server(fixable(1));
    await s.rehearse();
    const [spec] = fixable(1);
    await s.rehearse([{ ...spec, mute: ({ target }) => target.values.item0 === 'ok' }], { noModel: true });
    expect(standings(s)).toEqual({});
  });
});

it('the approval of a held plan can be withdrawn', async () => {
  const s = new Server(fixable(1));
  await s.run({ approval: 'all' });
  approve(s.journal, 'item0', 'me');
  withdrawApproval(s.journal, 'item0', 'me');
  await s.run({ approval: 'all' });
  expect([s.batches, s.item('item0').reason]).toEqual([[], expect.stringContaining('waits for approval')]);
  expect(() => withdrawApproval(s.journal, 'item0', 'me')).toThrow('No approved plan');
});

describe('a resumed run', () => {
  async function stopped(options, start = (s) => s.run) {
    const s = new Server(fixable(2));
    await s.rehearse();
    const stop = new AbortController();
    s.fault = (effect) => effect === 'apply' && stop.abort();
    await start(s).call(s, options(s), stop.signal);
    s.fault = () => {};
    s.batches = [];
    return s;
  }

  it('keeps its filter, rungs and deadline under the schedule, and no consent', async () => {
    const s = await stopped(({ now }) => ({ only: ['item1'], noModel: true, until: now + 5 * HOUR, reboot: true }));
    const { until } = s.journal.state.run.options;
    await s.run({ scheduled: true, until: until + HOUR });
    expect(s.journal.state.run).toMatchObject({ id: 1, options: { only: ['item1'], noModel: true, until } });
    expect([s.batches, s.boots]).toEqual([[['item1']], 0]);
  });

  it("takes a person's new filter and deadline, and drops a deadline that has passed", async () => {
    const s = await stopped(({ now }) => ({ only: ['item1'], noModel: true, until: now + 5 * HOUR }));
    s.now += 6 * HOUR;
    await s.run({ only: ['item0'] });
    const { until, noModel } = s.journal.state.run.options;
    expect([s.batches, until, noModel]).toEqual([[['item0']], undefined, undefined]);
  });

  it('is never an `apply` that the schedule turns into a run', async () => {
    const s = await stopped(
      () => ({}),
      (server) => server.apply,
    );
    await expect(s.run({ scheduled: true })).rejects.toThrow('`apply` is unfinished');
    expect([s.batches, s.journal.state.refused.reason]).toEqual([[], expect.stringContaining('unfinished')]);
    expect(await s.run()).toMatchObject({ run: 2, outcome: 'complete' });
  });
});

it.each(['scan', 'run'])('a %s with other content leaves the standing as it is', async (command) => {
  const s = new Server([{ id: 'grave', severity: 'high' }, ...fixable(1)]);
  await scan(s.parts(), never);
  const workspace = s.workspace.bind(s);
  const connect = async (...args) => ({ ...(await workspace().connect(...args)), oneOff: 'another profile' });
  s.workspace = () => ({ ...workspace(), connect });
  s.specs.delete('grave');
  s.now += HOUR;
  await (command === 'scan' ? scan(s.parts(), never) : s.run({ reboot: true }));
  expect(standingOf(s.journal.state, [], s.now).rules).toContainEqual(
    expect.objectContaining({ id: 'grave', status: 'open' }),
  );
  if (command === 'run') {
    const { target, alerts } = recordOfRun(s.journal);
    expect([target.totals.open, alerts]).toEqual([2, [expect.stringMatching(/^OTHER CONTENT/)]]);
  }
});
