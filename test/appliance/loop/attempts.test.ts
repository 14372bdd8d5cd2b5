import { describe, expect, test } from 'vitest';
import { story, world } from './helpers.js';
import { change, fixable, good } from './world.js';

describe('a good night', () => {
  test('150 fixes take two batches, one restart and two surveys, and never start the model', async () => {
    const w = world(fixable(150));
    expect(await w.run()).toMatchObject({ outcome: 'complete', open: 0 });
    expect(new Set(Object.values(w.states()))).toEqual(new Set(['FIXED']));
    expect(['apply', 'grade', 'restart', 'survey', 'restore', 'info'].map(w.count)).toEqual([2, 2, 1, 2, 0, 0]);
  });

  test('a run that changes nothing surveys once, and neither restarts nor saves', async () => {
    const w = world(fixable(3));
    await w.run();
    w.log = [];
    expect((await w.run()).items.map(({ state }) => state)).toEqual(['FIXED', 'FIXED', 'FIXED']);
    expect(['survey', 'restart', 'save', 'apply'].map(w.count)).toEqual([1, 0, 0, 0]);
  });

  test("stages, prerequisites and an operator's fix each get a batch of their own", async () => {
    const w = world([
      { id: 'last', stage: 9, upstream: good('last') },
      { id: 'after', requires: ['item0'], upstream: good('after') },
      { id: 'own', operator: good('own', { mine: 'yes' }), upstream: good('own') },
      ...fixable(2),
    ]);
    await w.run();
    expect(w.batches).toEqual([['own'], ['item0', 'item1'], ['after'], ['last']]);
  });

  test('items that require each other go together, in their own stage', async () => {
    const pair = ['a', 'b'].map((id) => ({ id, requires: ['a', 'b'], upstream: good(id) }));
    const w = world([...pair, { id: 'last', stage: 9, upstream: good('last') }]);
    await w.run();
    expect(w.batches).toEqual([['a', 'b'], ['last']]);
  });

  test('the ladder goes operator, upstream, derived, model', async () => {
    const [operator, upstream, derived] = ['1', '2', '3'].map((n) => change({ a: n }));
    const w = world([{ id: 'a', operator, upstream, derived, plans: [good('a')] }]);
    expect((await w.run()).items).toMatchObject([{ state: 'FIXED', origin: 'model', attempts: 4 }]);
    expect(story(w, 'a')).toEqual([
      'operator evaluator_gap',
      'upstream evaluator_gap',
      'derived evaluator_gap',
      'model proven',
    ]);
  });

  test.each([
    [3, {}, ['derived proven'], ['derived evaluator_gap', 'upstream proven']],
    [4, {}, ['upstream proven'], ['upstream proven']],
    [3, { only: ['a', 'b'] }, ['upstream proven'], ['upstream proven']],
  ])('a shortcut comes before upstream in a run of %i items or more: %o', async (size, options, a, b) => {
    const specs = [
      { id: 'a', upstream: good('a'), shortcut: good('a', { quick: 'yes' }) },
      { id: 'b', upstream: good('b'), shortcut: change({ b: 'wrong' }) },
      { id: 'c', operator: good('c'), upstream: good('c', { slow: 'yes' }), shortcut: good('c', { quick: 'no' }) },
    ];
    const w = world(specs, { shortcut_items: size });
    const { plan } = await w.run({ ...options, dryRun: true });
    await w.run(options);
    expect([story(w, 'a'), story(w, 'b')]).toEqual([a, b]);
    expect(plan.map(({ origin }) => origin)).toEqual(plan.map(({ id }) => w.item(id).attempts[0].origin));
    expect(story(w, 'c')).toEqual(options.only ? [] : ['operator proven']);
  });

  test('once a loser is taken out, only what it touched is graded again, a winner that leant on it too', async () => {
    const leaning = [{ id: 'leans', upstream: change({ other: 'x' }) }];
    const loser = (also) => ({ id: 'loser', upstream: change({ loser: 'wrong', ...also }) });
    const graded = (w) => w.events('graded').map(({ grading }) => grading.grades.map(({ item }) => item));
    const plain = world([...fixable(2), loser()]);
    await plain.run({ noModel: true });
    expect(graded(plain)).toEqual([['item0', 'item1', 'loser'], ['loser']]);

    const w = world([...leaning, loser({ leans: 'ok' })]);
    await w.run({ noModel: true });
    expect([graded(w)[1], w.events('committed')]).toEqual([['loser', 'leans'], []]);
  });

  test.each([
    ['one family are tried again alone', 'x', [['a', 'b'], ['a'], ['b']]],
    ['two families are not', 'y', [['a', 'b']]],
  ])('two losers of %s', async (_, family, batches) => {
    const w = world([
      { id: 'a', family: 'x', upstream: change({ a: 'wrong' }) },
      { id: 'b', family, upstream: change({ b: 'wrong' }) },
    ]);
    await w.run({ noModel: true });
    expect(w.batches).toEqual(batches);
  });

  test('items that become applicable join the queue, and one that passes in passing is a side effect', async () => {
    const w = world([
      { id: 'daemon', upstream: good('daemon', { bonus: 'ok' }) },
      { id: 'rule', needs: 'daemon', upstream: good('rule') },
      { id: 'late', needs: 'daemon', hidden: true, upstream: good('late') },
      { id: 'bonus', stage: 1 },
    ]);
    expect((await w.run()).items.map(({ origin }) => origin)).toEqual([
      'upstream',
      'upstream',
      'upstream',
      'side_effect',
    ]);
  });

  test("an item that waits is not called passing because another's fix may help it after a restart", async () => {
    const obstacle = { key: 'choice', state: 'WAITING_FOR_OPERATOR', owner: 'admin', reason: 'Choose', wake: 'Do' };
    const w = world([
      { id: 'waits', reboot: true, obstacle },
      { id: 'other', stage: 1, upstream: good('other', { waits: 'ok' }) },
    ]);
    const seen = [];
    w.journal.listen(({ event }) => event.type === 'committed' && seen.push(w.states().waits));
    await w.run();
    expect([seen, w.states().waits]).toEqual([['WAITING_FOR_OPERATOR'], 'FIXED']);
  });

  test('a setting that needs a restart is FIXED only by the proof', async () => {
    const w = world([{ id: 'a', reboot: true, upstream: good('a') }]);
    const seen = [];
    w.journal.listen(({ event }, state) => state.moved.forEach((record) => seen.push(`${event.type} ${record.state}`)));
    await w.run();
    expect(seen).toEqual(['surveyed QUEUED', 'began ACTIVE', 'committed AWAITING_PROOF', 'proof_ended FIXED']);
  });

  test('a fix that reports an error and passes is kept, and its warning is reported', async () => {
    const w = world([{ id: 'a', upstream: change({ a: 'ok', password: 'ageing' }, { status: 'error' }) }]);
    expect((await w.run()).open).toBe(0);
    expect([...w.journal.state.run.warnings.keys()]).toEqual(['expiry']);
  });

  test('only the named items are fixed, by any name, and an unknown name changes nothing', async () => {
    const w = world([...fixable(2), { id: 'grave', severity: 'high', upstream: good('grave') }]);
    await expect(w.run({ only: ['nonsense'] })).rejects.toThrow(/Nothing on this target is called "nonsense"/);
    expect(w.count('apply')).toBe(0);
    expect((await w.run({ only: ['v-ITEM1'] })).items.map(({ id }) => id)).toEqual(['item1']);
    await w.run({ severities: ['high'] });
    expect(w.batches).toEqual([['item1'], ['grave']]);
  });

  test('a dry run shows the first rung of each item and changes nothing', async () => {
    const w = world([...fixable(1), { id: 'hard' }]);
    expect((await w.run({ dryRun: true })).plan).toMatchObject([
      { origin: 'upstream', text: '{"item0":"ok"}' },
      { origin: 'model' },
    ]);
    expect(['apply', 'save', 'info'].map(w.count)).toEqual([0, 0, 0]);
    expect(w.journal.state.runs).toEqual([]);
  });
});

describe('a batch with a bad member', () => {
  const among = (bad, more = []) =>
    world([...fixable(3), { id: 'bad', upstream: bad }, ...fixable(4, 'other'), ...more]);
  const night = async (w) => {
    await w.run({ noModel: true });
    const mates = [...w.specs.keys()].filter((id) => /^(item|other)/.test(id));
    expect(mates.map((id) => story(w, id))).toEqual(mates.map(() => ['upstream proven']));
    expect(w.target.changes.filter((tag) => tag.startsWith('bad'))).toEqual([]);
    return w.item('bad').attempts[0];
  };

  test('one that touched nothing needs no revert', async () => {
    const w = among(change({}, { status: 'error' }));
    expect(await night(w)).toMatchObject({ reverted: 'none', failure: { triage: 'clean_failure' } });
    expect(['apply', 'undo', 'takeBack', 'restore'].map(w.count)).toEqual([1, 0, 0, 0]);
  });

  test('one with resources of its own is taken out, and nothing is applied twice', async () => {
    const w = among(change({ junk: 'left' }));
    expect(await night(w)).toMatchObject({ reverted: 'take_back', failure: { triage: 'evaluator_gap' } });
    expect(['apply', 'restore'].map(w.count)).toEqual([1, 0]);
  });

  test.each([
    ['stops the mission service', good('bad', { service: 'down' }), 'health_failure'],
    ['hangs', change({ bad: 'ok' }, { status: 'stopped' }), 'stopped'],
    ['powers the target off', good('bad', { power: 'off' }), 'health_failure'],
    ['makes its item not applicable', change({ bad: 'removed' }), 'not_applicable'],
    ["spoils a batch-mate's work, and fails", change({ item0: 'spoilt' }), 'evaluator_gap'],
    ['is undone at boot', good('bad', { 'at-boot': 'bad' }), 'failed_proof'],
  ])('one that %s is charged, and the others are kept', async (_, bad, triage) => {
    expect((await night(among(bad))).failure.triage).toBe(triage);
  });

  test.each([
    [undefined, 3],
    [true, 1],
  ])('two of one family are tried again alone, unless the cause is known (%s)', async (explained, batches) => {
    const w = Object.assign(
      world(['a', 'b'].map((id) => ({ id, family: 'f', upstream: change({ [`junk-${id}`]: 'left' }) }))),
      { explained },
    );
    await w.run({ noModel: true });
    expect(w.batches).toHaveLength(batches);
  });

  test.each([true, false])('one that will not boot is found by replay (can be taken back: %s)', async (canTakeBack) => {
    const w = Object.assign(among(good('bad', { boot: 'broken' })), { canTakeBack });
    expect((await night(w)).failure).toMatchObject({ triage: 'health_failure', diagnostics: 'the console log' });
  });

  test('a late regression is traced to the change that the evidence names, with no restart', async () => {
    const w = among(good('bad', { unseen: 'spoilt' }), [{ id: 'unseen', passing: true, hidden: true }]);
    expect((await night(w)).failure).toMatchObject({ triage: 'regression', victims: ['unseen'] });
    expect(w.count('restart')).toBe(2);
  });

  test('the cheap tier is not trusted when the target is still unwell after it', async () => {
    const w = world([{ id: 'a', upstream: change({ a: 'wrong' }) }]);
    w.fault = (name, when) => name === 'undo' && when === 'after' && (w.target.values.service = 'down');
    await w.run({ noModel: true });
    expect(w.item('a').attempts[0].reverted).toBe('checkpoint');
    expect(w.target.values).toEqual({});
  });

  test('an item is graded again before it is called inconclusive', async () => {
    const mute = (w) => w.count('apply') === 1 && w.count('grade') < 2;
    const w = world([{ id: 'a', upstream: good('a'), mute }]);
    await w.run();
    expect(story(w, 'a')).toEqual(['upstream proven']);
  });

  test('a conflict is drafted again at no cost', async () => {
    const w = world([...fixable(1), { id: 'b', upstream: change({ b: 'ok' }, { conflict: true }) }]);
    w.conflicts = 1;
    expect((await w.run()).items[1]).toMatchObject({ state: 'FIXED', attempts: 1 });
  });
});

describe('regressions', () => {
  test('a victim is repaired inside the attempt by its own fix', async () => {
    const w = world([
      { id: 'a', upstream: good('a', { b: 'spoilt' }) },
      { id: 'b', passing: true, upstream: good('b') },
    ]);
    expect((await w.run()).open).toBe(0);
    expect(w.item('b').attempts).toMatchObject([{ repairs: [1], outcome: 'proven' }]);
    expect(w.events('committed')).toHaveLength(1);
  });

  test('a victim with no ready-made fix is repaired by a derived one', async () => {
    const w = world([
      { id: 'a', upstream: good('a', { b: 'spoilt' }) },
      { id: 'b', passing: true, derived: good('b') },
    ]);
    expect((await w.run({ noModel: true })).open).toBe(0);
    expect(w.item('b').attempts).toMatchObject([{ origin: 'derived', repairs: [1], outcome: 'proven' }]);
  });

  test('fixes that undo each other end, with both named', async () => {
    const w = world([
      { id: 'a', upstream: good('a', { b: 'spoilt' }) },
      { id: 'b', stage: 1, upstream: good('b', { a: 'spoilt' }) },
    ]);
    await w.run({ noModel: true });
    expect(w.states()).toEqual({ a: 'FIXED', b: 'WAITING_FOR_OPERATOR' });
    expect(w.item('b').attempts[0].failure).toMatchObject({ triage: 'regression', victims: ['a'] });
    expect(w.item('a').harmedBy.map(({ item }) => item)).toEqual(['b']);
  });

  test('items outside the scope are watched, and not repaired', async () => {
    const w = world([
      { id: 'a', upstream: good('a', { b: 'spoilt' }) },
      { id: 'b', passing: true, upstream: good('b') },
    ]);
    await w.run({ only: ['a'], noModel: true });
    expect(story(w, 'a')).toEqual(['upstream regression']);
    expect(w.target.values).toEqual({ b: 'ok' });
  });

  test('an item that fails without the change too is not held against it', async () => {
    const w = world([
      { id: 'a', upstream: good('a', { b: 'other' }) },
      { id: 'b', passing: true },
    ]);
    w.fault = (name, when) => name === 'survey' && when === 'after' && (w.target.values.b = 'drifted');
    await w.run({ noModel: true });
    expect(story(w, 'a')).toEqual(['upstream proven']);
    expect(w.item('b').state).toBe('WAITING_FOR_OPERATOR');
  });

  test('an item that conflicts with a passing one waits for a decision', async () => {
    const w = world([
      { id: 'a', passing: true },
      { id: 'b', conflicts: ['a'], upstream: good('b') },
    ]);
    expect((await w.run()).items).toMatchObject([{ id: 'b', state: 'WAITING_FOR_OPERATOR', attempts: 0 }]);
  });
});
