import { describe, expect, test } from 'vitest';
import { retireFixes } from '../../../appliance/loop/operations.js';
import { story, world } from './helpers.js';
import { change, good } from './world.js';

const drift = (w) => delete w.target.values.a;

describe('the adapted fix', () => {
  test.each([
    ['comes before upstream', good('a', { more: 'x' }), {}, ['derived proven']],
    ['is tried once', change({ a: 'wrong' }), {}, ['derived evaluator_gap', 'upstream proven']],
    ['is withheld with upstream', good('a', { more: 'x' }), { noUpstream: true }, ['model proven']],
  ])('%s', async (_, adapted, options, expected) => {
    const w = world([{ id: 'a', adapted, upstream: good('a'), plans: [good('a')] }]);
    await w.run(options);
    expect(story(w, 'a')).toEqual(expected);
  });

  test('needs no upstream fix, and serves again after drift', async () => {
    const w = world([{ id: 'a', adapted: good('a') }]);
    await w.run();
    drift(w);
    await w.run();
    expect(story(w, 'a')).toEqual(['derived proven', 'derived proven']);
  });

  test('gives way to the model once two changes have been undone by a restart', async () => {
    const spec = { id: 'a', plans: [good('a')] };
    let variants = 0;
    const adapted = () => good('a', { 'at-boot': 'a', variant: String(variants++) });
    const w = world([Object.defineProperty(spec, 'adapted', { get: adapted })]);
    await w.run();
    expect(story(w, 'a')).toEqual(['derived failed_proof', 'derived failed_proof', 'model proven']);
  });

  test('comes after a proven fix', async () => {
    const w = world([{ id: 'a', adapted: change({ a: 'wrong' }), plans: [good('a')] }]);
    await w.run();
    drift(w);
    await w.run();
    expect(story(w, 'a')).toEqual(['derived evaluator_gap', 'model proven', 'proven proven']);
  });
});

describe('a retired fix', () => {
  const retire = (w) => retireFixes(w.journal, w.memory, [w.item('a')], 'kim');

  async function proven() {
    const w = world([{ id: 'a', plans: [good('a')] }]);
    await w.run();
    return w;
  }

  test('is not tried again, and a later proof takes its place', async () => {
    const w = await proven();
    retire(w);
    expect(w.events('fix_retired')).toEqual([{ type: 'fix_retired', item: 'a', by: 'kim' }]);
    expect([w.item('a').state, w.memory.fixes()]).toEqual(['FIXED', []]);
    expect(() => retire(w)).toThrow('No proven or imported fix is kept for a');
    drift(w);
    await w.run();
    expect([story(w, 'a'), w.memory.fixes().length]).toEqual([['model proven', 'model proven'], 1]);
  });

  test('comes back neither when its proof is told again nor from a file', async () => {
    const w = await proven();
    const [fix] = w.memory.fixes();
    retire(w);
    w.memory.addFix(fix.environment, w.item('a').item, fix.change, fix);
    expect([w.memory.takeIn([], [fix], 'a file').fixes, w.memory.fixes()]).toEqual([0, []]);
  });

  test('may be an imported one, and is then no longer held for approval', async () => {
    const w = world([{ id: 'a' }]);
    const fix = { environment: 'simulation', item: 'a', revision: '1', journal: 'other', attempt: 1 };
    w.memory.takeIn([], [{ ...fix, change: { text: '', body: good('a') } }], 'a file');
    await w.run({ approval: 'model', noModel: true });
    expect(story(w, 'a')).toEqual(['imported proposed']);
    retire(w);
    await w.run({ noModel: true });
    expect([w.item('a').blocker, w.batches]).toEqual(['model:withheld', []]);
  });
});
