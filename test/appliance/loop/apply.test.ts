import { describe, expect, it } from 'vitest';
import { decideOn } from '../../../appliance/changes/decide.js';
import { pageOf } from '../../../appliance/changes/page.js';
import { viewOfSet } from '../../../appliance/changes/view.js';
import { lift } from '../../../appliance/loop/operations.js';
import { scan } from '../../../appliance/loop/scan.js';
import { never } from './helpers.js';
import { Server } from './server.js';
import { change, fixable, good } from './world.js';

const fixed = (...ids) => Object.fromEntries(ids.map((id) => [id, 'FIXED']));

describe('apply', () => {
  it('makes only the changes that the rehearsal proved, in its order, with no model and one reboot', async () => {
    const s = new Server([
      { id: 'late', stage: 2, upstream: good('late', { bonus: 'ok' }) },
      { id: 'harmful', operator: good('harmful', { service: 'down' }), upstream: good('harmful') },
      { id: 'bonus', stage: 3 },
      { id: 'modelled', stage: 1, plans: [good('modelled')] },
      { id: 'hopeless' },
    ]);
    await s.rehearse();
    await s.apply({ reboot: true });
    expect(s.batches).toEqual([['harmful'], ['modelled'], ['late']]);
    expect(s.states()).toEqual({ ...fixed('late', 'harmful', 'bonus', 'modelled'), hopeless: 'WAITING_FOR_OPERATOR' });
    expect(s.item('hopeless').reason).toContain('The rehearsal left it open');
    expect([s.boots, s.count('restore'), s.requests.length]).toEqual([1, 0, 0]);
  });

  it('repeats a repair that the rehearsal needed', async () => {
    const s = new Server([
      { id: 'a', upstream: good('a', { b: 'broken' }) },
      { id: 'b', passing: true, upstream: good('b') },
    ]);
    await s.rehearse();
    await s.apply({ reboot: true });
    expect(s.target.values).toEqual({ a: 'ok', b: 'ok' });
  });

  it('undoes a change that does harm only here, and tries nothing else', async () => {
    const s = new Server([{ id: 'a', upstream: good('a'), derived: good('a', { other: 'way' }) }]);
    await s.rehearse();
    s.cheapUndo = false;
    const { evaluator } = s.workspace();
    const workspace = s.workspace.bind(s);
    const health = async (signal) => ((s.unwell = s.target.values.a === 'ok'), evaluator.health(signal));
    s.workspace = () => ({ ...workspace(), evaluator: { ...evaluator, health } });
    await s.apply({ reboot: true });
    expect(s.item('a').attempts.map(({ reverted }) => reverted)).toEqual(['unwound']);
    expect(s.item('a').reason).toContain('failed here');
    expect([s.target.values, s.count('restore'), s.boots]).toEqual([{}, 0, 0]);
  });

  it('makes a change by structure where the file differs, and otherwise waits', async () => {
    const s = new Server([
      { id: 'a', upstream: good('a'), derived: change({ a: 'ok' }, { byStructure: true }) },
      { id: 'b', upstream: good('b'), derived: good('b', { blind: 'too' }) },
    ]);
    await s.rehearse();
    s.differs = ['a', 'b'];
    await s.apply({ reboot: true });
    expect(s.item('a')).toMatchObject({ state: 'FIXED', origin: 'derived' });
    expect(s.item('b').reason).toContain('another version of b');
    expect(s.target.values).toEqual({ a: 'ok' });
  });

  it('edits a file that a package of the same batch is yet to bring', async () => {
    const s = new Server([
      { id: 'a', upstream: change({ a: 'ok', conf: 'shipped' }, { installs: true }) },
      { id: 'b', upstream: good('b', { conf: 'edited' }) },
    ]);
    await s.rehearse();
    await s.apply({ reboot: true });
    expect([s.batches, s.states()]).toEqual([[['a', 'b']], fixed('a', 'b')]);
  });

  it('knows a file as the rehearsal found it, though the first change to it was taken back', async () => {
    const s = new Server([
      { id: 'a', upstream: change({ a: 'wrong', patched: 'by a' }) },
      { id: 'b', upstream: good('b', { patched: 'by b' }) },
    ]);
    await s.rehearse();
    await s.apply({ reboot: true });
    expect(s.item('b').state).toBe('FIXED');
  });

  it('holds a change that cannot be undone until it has consent', async () => {
    const s = new Server([{ id: 'a', upstream: change({ a: 'ok' }, { irreversible: 'it shreds' }) }]);
    await s.rehearse();
    for (const work of [() => s.run({ reboot: true }), () => s.apply({ reboot: true })]) {
      await work();
      expect([s.item('a').reason, s.batches]).toEqual(['Its fix cannot be undone: it shreds', []]);
    }
    await s.apply({ reboot: true, irreversible: true });
    expect(s.states()).toEqual(fixed('a'));
  });

  it('refuses another system, and leaves an item whose demand has changed', async () => {
    const s = new Server([{ id: 'a', revision: '2', upstream: good('a') }]);
    const set = await s.rehearse([{ id: 'a', upstream: good('a') }]);
    await s.apply();
    expect(s.item('a').reason).toContain('changed since the rehearsal');
    set.subject.environment = 'another';
    await expect(s.apply()).rejects.toThrow('rehearsed on another');
    expect(s.batches).toEqual([]);
  });

  it('stops after its present action when another host of the roll-out meets harm', async () => {
    const s = new Server([0, 1].map((stage) => ({ id: `a${stage}`, stage, upstream: good(`a${stage}`) })));
    await s.rehearse();
    const other = new AbortController();
    s.halted = other.signal;
    s.fault = (effect) => effect === 'apply' && other.abort();
    expect(await s.apply({ reboot: true })).toMatchObject({ outcome: 'stopped' });
    expect([s.batches, s.boots]).toEqual([[['a0']], 0]);
  });
});

describe('approval', () => {
  it.each([
    ['none', {}, ['item0', 'item1', 'item2']],
    ['none', { item0: false }, ['item1', 'item2']],
    ['none', { item0: true }, ['item0']],
    ['all', {}, []],
    ['all', { item0: false, item2: true }, ['item2']],
  ])('= %s with the decisions %o applies %o', async (approval, decisions, applied) => {
    const s = new Server(fixable(3));
    await s.rehearse();
    for (const [name, approved] of Object.entries(decisions))
      decideOn(s.journal, 'here', { names: [name.toUpperCase()], approved }, 'board');
    await s.apply({ approval });
    expect(s.batches.flat()).toEqual(applied);
  });

  it('= all holds every change of a plain run too', async () => {
    const s = Object.assign(new Server(fixable(1)), { inService: false });
    await s.run({ approval: 'all' });
    expect([s.item('item0').reason, s.batches]).toEqual(['The upstream fix waits for approval', []]);
  });

  it('is of the set that was read', async () => {
    const s = new Server(fixable(1));
    await s.rehearse();
    expect(() => decideOn(s.journal, 'here', { approved: true, set: 7 }, 'board')).toThrow('is 1, not 7');
    expect(() => decideOn(s.journal, 'here', { approved: true, names: ['item9'] }, 'board')).toThrow('nothing called');
  });

  it("is asked on a page in which the target's text stays text", async () => {
    const s = new Server([{ id: '<script>', reboot: true, upstream: good('<script>') }]);
    const page = pageOf(viewOfSet(await s.rehearse(), 'none'));
    expect(page).toContain('only with a reboot');
    expect(page).not.toContain('<script>');
  });
});

describe('the reboot of a server in service', () => {
  const specs = [...fixable(1), { id: 'boot-arg', reboot: true, upstream: good('boot-arg') }];

  it('is left out without --reboot, and the first scan after any reboot proves the changes', async () => {
    const s = new Server([...specs, { id: 'fickle', upstream: good('fickle', { 'at-boot': 'fickle' }) }]);
    await s.run();
    await scan(s.parts(), never);
    expect([new Set(Object.values(s.states())), s.boots]).toEqual([new Set(['AWAITING_PROOF']), 0]);
    await s.reboot();
    const effects = s.log.length;
    await scan(s.parts(), never);
    expect(s.states()).toEqual({ ...fixed('item0', 'boot-arg'), fickle: 'QUEUED' });
    expect(s.log.slice(effects)).toEqual(['connect', 'health', 'survey']);
  });

  it('proves nothing on a server that came back unhealthy', async () => {
    const s = new Server(specs);
    await s.run();
    await s.reboot();
    s.unwell = true;
    await scan(s.parts(), never);
    expect(s.item('item0').state).toBe('AWAITING_PROOF');
    expect(s.journal.state.run.deferred).toContain('not healthy');
  });

  it('is left to the site where the target would not come back, whoever consents', async () => {
    const s = new Server(specs);
    s.locked = 'It needs a passphrase';
    await s.run({ reboot: true });
    expect([s.boots, s.journal.state.run.deferred]).toEqual([0, s.locked]);
    await s.reboot();
    await scan(s.parts(), never);
    expect(s.states()).toEqual(fixed('item0', 'boot-arg'));
  });

  it('comes later with --reboot, or not at all if someone else has made it', async () => {
    for (const others of [0, 1]) {
      const s = new Server(specs);
      await s.run();
      if (others) await s.reboot();
      await s.run({ reboot: true });
      expect([s.states(), s.boots]).toEqual([fixed('item0', 'boot-arg'), 1]);
    }
  });

  it('happens once, also past a milestone and when a change fails its proof', async () => {
    const s = new Server(
      [...fixable(3), { id: 'fickle', stage: 1, upstream: good('fickle', { 'at-boot': 'fickle' }) }],
      { milestone_changes: 2 },
    );
    await s.run({ reboot: true, noModel: true });
    expect([s.states(), s.boots]).toEqual([{ ...fixed('item0', 'item1', 'item2'), fickle: 'WAITING_FOR_OPERATOR' }, 1]);
    expect([...s.journal.state.run.warnings.values()][0].detail).toContain('still in place: fickle');
    expect(s.item('fickle').reason).toContain('is still in place. It passed when applied');
  });

  it("stands between the site's commands, and waits if the first fails", async () => {
    const s = new Server(specs);
    let failure = 'the pool is empty';
    s.reboots = { inWindow: () => true, announce: async (when) => (s.log.push(when), failure) };
    await s.run();
    expect([s.boots, s.journal.state.blockers.get('reboot:command').alarm]).toEqual([0, true]);
    failure = undefined;
    await s.run();
    expect(s.log.filter((name) => /before|restart|after/.test(name))).toEqual(['before', 'before', 'restart', 'after']);
  });

  it('that fails takes every unproven change back with no search, and stays shut until lifted', async () => {
    const s = new Server([...fixable(2), { id: 'bad', upstream: good('bad', { boot: 'broken' }) }]);
    expect(await s.run({ reboot: true })).toMatchObject({ outcome: 'gated' });
    await s.run({ reboot: true });
    expect([s.target.values, s.boots, s.count('restore')]).toEqual([{}, 1, 0]);
    lift(s.journal, 'restart', 'operator');
    await s.run({ reboot: true, only: ['item0'] });
    expect(s.item('item0').state).toBe('FIXED');
  });
});
