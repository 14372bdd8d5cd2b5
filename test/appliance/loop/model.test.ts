import { describe, expect, test } from 'vitest';
import { Declined, Outage, Refusal } from '../../../appliance/errors.js';
import { budgetsOf, profileOf } from '../../../appliance/model/profile.js';
import { approve, reject, retireLesson } from '../../../appliance/loop/operations.js';
import { run } from '../../../appliance/loop/run.js';
import { never, story, workerPrompts, world } from './helpers.js';
import { change, fixable, good } from './world.js';

const wrong = (n) => Array.from({ length: n }, (_, i) => change({ a: `wrong${i}` }));
const roles = (w) => w.events('model_called').map(({ role }) => role);

describe('rounds', () => {
  test("the next prompt carries the failure and the Reflector's lesson", async () => {
    const w = world([{ id: 'a', plans: [...wrong(1), good('a')] }]);
    await w.run();
    const [failed, fixed] = w.item('a').attempts;
    expect(failed.lesson).toBe('Applied, but still: a is not ok. Instead: Cure 2.');
    expect(fixed.calls[0].request.prompt).toMatch(
      /^Fix a\.[^]*wrong0[^]*output of a[^]*a is not ok[^]*Lesson: .*Cure 2/,
    );
    expect(workerPrompts(w)[0]).toBe('Fix a.');
    expect(w.events('model_called')[1].request.prompt).toContain('The task was:\nFix a.');
  });

  test('the Reflector is not asked about a fix that the model did not write', async () => {
    const w = world([{ id: 'a', upstream: wrong(1)[0], plans: [good('a')] }]);
    await w.run();
    expect(roles(w)).toEqual(['worker']);
  });

  test.each([
    [wrong(1)[0], false],
    [good('a', { service: 'down' }), true],
  ])("after a failure, the skill is told of it and may write the model's brief anew", async (upstream, harmful) => {
    const told = [];
    const rebrief = (setbacks) => {
      told.push(...setbacks);
      const task = setbacks.map(({ origin, applied, late }) => `${origin}, ${applied.output}, late: ${late}`).join();
      return { system: 'Write a plan.', task, plan: { type: 'string' } };
    };
    const w = world([{ id: 'a', upstream, plans: [good('a')], rebrief }]);
    await w.run();
    expect(workerPrompts(w)).toEqual([expect.stringMatching(/^upstream, output of a, late: false/)]);
    expect(told).toMatchObject([{ harmful }]);
  });

  test('each plan is reviewed with its own brief, which is told how many plans came before', async () => {
    const w = world([{ id: 'a', plans: [...wrong(1), good('a')] }]);
    const [parts, seen] = [w.parts(), []];
    const { queue } = parts.workspace;
    const { brief, review } = queue;
    queue.brief = async (id, signal, drafts) => ({ ...(await brief(id, signal)), forReview: drafts });
    queue.review = (id, plan, _, { forReview }) => (seen.push(forReview), review(id, plan));
    await Object.assign(w, { parts: () => parts }).run();
    expect(seen).toEqual([0, 1]);
  });

  test.each([0, 1])('no more than %i lessons are drawn from one item where that is the limit', async (reflections) => {
    const w = world([{ id: 'a', plans: [...wrong(2), good('a')] }], { reflections });
    expect((await w.run()).items).toMatchObject([{ state: 'FIXED', attempts: 3 }]);
    expect(roles(w).filter((role) => role === 'reflector')).toHaveLength(reflections);
  });

  test('a refused plan goes back with its reason, a new seed and more heat, and costs no attempt', async () => {
    const w = world([{ id: 'a', plans: [{ refused: 'futile', reason: 'It cannot match' }, good('a')] }]);
    expect((await w.run()).items).toMatchObject([{ state: 'FIXED', attempts: 1 }]);
    const [first, second] = w.requests;
    expect(second.prompt).toContain('It cannot match');
    expect(second.temperature).toBeGreaterThan(first.temperature);
    expect(second.seed).not.toBe(first.seed);
  });

  test('an identical plan never reaches the target twice', async () => {
    const w = world([{ id: 'a', plans: wrong(1) }]);
    await w.run();
    expect(w.count('apply')).toBe(1);
    expect(w.events('plan_refused')[0].refused).toBe('repeated');
  });

  test('nothing but banned plans ends BLOCKED_POLICY', async () => {
    const w = world([{ id: 'a', plans: [{ refused: 'banned', reason: 'It opens a hole' }] }]);
    expect((await w.run()).items).toMatchObject([
      { state: 'BLOCKED_POLICY', reason: expect.stringContaining('a hole') },
    ]);
    expect(w.count('apply')).toBe(0);
  });

  test('two rounds without progress bring in the Architect, who can buy one more', async () => {
    const w = world([{ id: 'a', plans: wrong(9) }]);
    w.advice = { advice: 'pivot', why: 'Try the other file.' };
    expect((await w.run()).items).toMatchObject([{ state: 'WAITING_FOR_OPERATOR', attempts: 3, blocker: 'dead:a' }]);
    expect(workerPrompts(w)[2]).toContain('Try the other file.');
  });

  test('the Architect can pass an item to a person', async () => {
    const w = world([{ id: 'a', plans: wrong(9) }]);
    w.advice = { advice: 'escalate', why: 'It needs a new disk.' };
    expect((await w.run()).items).toMatchObject([{ attempts: 2, reason: expect.stringContaining('a new disk') }]);
  });

  test('the Architect can put another item first', async () => {
    const w = world([
      { id: 'a', plans: [...wrong(2), good('a')] },
      { id: 'b', stage: 1, upstream: good('b') },
    ]);
    w.advice = { advice: 'needs_prerequisite', prerequisite: 'b', why: 'b comes first.' };
    await w.run();
    expect(w.batches.flat()).toEqual(['a', 'a', 'b', 'a']);
  });

  test('an item that keeps making progress gets five rounds', async () => {
    const unmet = ({ a = 'wrong-1' }) => Array(9 - Number(a.slice(5))).fill('unmet');
    const w = world([{ id: 'a', plans: wrong(9), unmet }]);
    expect((await w.run()).items).toMatchObject([{ attempts: 5, reason: expect.stringContaining('5 rounds') }]);
    expect(roles(w)).not.toContain('architect');
  });

  test.each([
    [{ item_tokens: 200 }, /its 200 tokens/],
    [{ item_minutes: 0.5 }, /its 0.5 minutes/],
    [{ run_tokens: 200 }, /The run has spent its tokens/],
  ])('the budget %o ends the work', async (limits, reason) => {
    const w = world([{ id: 'a', plans: wrong(9) }], limits);
    expect((await w.run()).items).toMatchObject([{ attempts: 1, reason: expect.stringMatching(reason) }]);
  });

  test("a stage's ready-made fixes come first, and plans are drafted while the target works", async () => {
    const w = world([...['a', 'b', 'c', 'd'].map((id) => ({ id, plans: [good(id)] })), ...fixable(1)]);
    await w.run();
    expect(w.log.indexOf('info')).toBeGreaterThan(w.log.indexOf('apply'));
    const types = [...w.journal.entries()].map(({ event }) => event.type).join(' ');
    expect(types).toMatch(/began (?:(?!committed)\w+ )*model_called/);
  });

  test('a later stage goes ahead of a draft only where its item may overtake', async () => {
    const later = (id, overtakes) => ({ id, stage: 1, overtakes, upstream: good(id) });
    const w = world([
      { id: 'a', plans: [{ stop: 'repeating' }, good('a')] },
      later('waits', false),
      later('goes', true),
    ]);
    await w.run();
    const attempts = [...w.journal.state.attempts.values()].sort((a, b) => a.appliedSeq - b.appliedSeq);
    expect(attempts.map(({ item }) => item)).toEqual(['goes', 'a', 'waits']);
  });
});

describe('sessions', () => {
  const inspection = { type: 'string' };

  test('the Worker may look before it plans', async () => {
    const w = world([{ id: 'a', inspection, plans: [{ inspect: 'a' }, { plan: good('a') }] }]);
    expect((await w.run()).open).toBe(0);
    expect(workerPrompts(w)[1]).toContain('a is undefined');
  });

  test.each([
    ['a looping inspection', { inspection, plans: [{ inspect: 'a' }, { inspect: 'a' }, { plan: good('a') }] }, /twice/],
    ['repeating output', { plans: [{ stop: 'repeating' }, good('a')] }, /repeating/],
  ])('%s ends the session', async (_, spec, reason) => {
    const w = world([{ id: 'a', ...spec }]);
    expect((await w.run()).open).toBe(0);
    expect(w.events('plan_refused')).toMatchObject([{ refused: 'degraded', reason: expect.stringMatching(reason) }]);
  });

  test('under pressure on the context the history is distilled, and the lesson stays', async () => {
    const w = world([{ id: 'a', plans: [change({ a: 'x'.repeat(5000) }), good('a')] }], {
      reply_tokens: 100,
    });
    w.contextTokens = 330;
    expect((await w.run()).open).toBe(0);
    const [, prompt] = workerPrompts(w);
    expect(prompt.length / 4 + 100).toBeLessThan(0.8 * 330);
    expect(prompt).toMatch(/Lesson: .*Cure/);
  });

  test.each([
    [32_768, { maxTokens: 2000, thinkingTokens: 2048 }],
    [4096, { maxTokens: 1365, thinkingTokens: expect.toSatisfy((tokens) => tokens > 64 && tokens < 1900) }],
  ])("the model's profile sets the budgets, and only a retry thinks, in a context of %d", async (context, retry) => {
    const long = 'x'.repeat(3000);
    const w = world([{ id: 'a', plans: [change({ a: long }), good('a')] }]);
    w.contextTokens = context;
    w.budgets = budgetsOf(profileOf({}, 'gemma-4-31b'));
    expect((await w.run()).open).toBe(0);
    const [first, reflection, second] = w.requests;
    expect([first.thinkingTokens, reflection.thinkingTokens]).toEqual([undefined, undefined]);
    expect(second).toMatchObject({ ...retry, prompt: expect.stringContaining(long) });
  });

  test('a brief that cannot fit is never sent', async () => {
    const w = world([{ id: 'a', task: 'long '.repeat(9000) }]);
    expect((await w.run()).items[0].reason).toMatch(/Its brief takes \d+ tokens/);
    expect(w.requests).toEqual([]);
  });
});

describe('a model that fails', () => {
  test('an abort costs no attempt', async () => {
    const w = world([{ id: 'a', plans: [good('a')] }]);
    let aborts = 2;
    w.fault = (name) => {
      if (name === 'complete' && aborts-- > 0) throw new Outage('model', 'It aborted');
    };
    expect((await w.run()).items).toMatchObject([{ state: 'FIXED', attempts: 1 }]);
    expect(w.journal.state.blockers.size).toBe(0);
  });

  test.each([new Refusal('No weights.', 'Pull them.'), new Outage('model', 'No weights.')])(
    '%o is one loud blocker, the rest is proven, and the next run goes on',
    async (error) => {
      const w = world([...fixable(1), ...['a', 'b'].map((id) => ({ id, plans: [good(id)] }))]);
      w.fault = (name) => {
        if (name === 'info') throw error;
      };
      await w.run();
      expect(w.states()).toEqual({ item0: 'FIXED', a: 'BLOCKED_EXTERNAL', b: 'BLOCKED_EXTERNAL' });
      expect([...w.journal.state.blockers.values()]).toMatchObject([
        { alarm: true, reason: expect.stringContaining('No weights') },
      ]);
      w.fault = () => {};
      expect((await w.run()).open).toBe(0);
    },
  );

  test('an endpoint that is away for hours holds nothing else up, and is asked until it is back', async () => {
    const w = world([
      { id: 'a', plans: [good('a')] },
      { id: 'late', stage: 9, upstream: good('late') },
    ]);
    const back = w.now + 5 * 3_600_000;
    const asked = [];
    w.fault = (name) => {
      if (name !== 'info' || w.now >= back) return;
      asked.push([w.now, w.item('late').state]);
      throw new Outage('model', 'Loading', 600_000);
    };
    expect(await w.run()).toMatchObject({ outcome: 'complete', open: 0 });
    expect(asked.at(-1)[1]).toBe('FIXED');
    expect(Math.min(...asked.slice(1).map(([at], index) => at - asked[index][0]))).toBeGreaterThanOrEqual(600_000);
    expect(w.journal.state.run.warnings.get('model').detail).toContain('Loading');
  });

  test('an endpoint that never comes back is given up at the deadline', async () => {
    const w = world([{ id: 'a', plans: [good('a')] }]);
    w.fault = (name) => {
      if (name === 'info') throw new Outage('model', 'Busy', 1e12);
    };
    const until = w.now + 3_600_000;
    expect(await w.run({ until })).toMatchObject({ outcome: 'deadline' });
    expect(w.now).toBeLessThan(until);
  });

  test.each([
    [false, 'mishap:a'],
    [true, expect.stringMatching(/^dead.*a$/)],
  ])('a request that is declined (always: %s) costs only its own item', async (always, blocker) => {
    const w = world(['a', 'b'].map((id) => ({ id, plans: [good(id)] })));
    let first = true;
    w.fault = (name) => {
      if (name === 'complete' && first && !(first = false)) throw new Declined('HTTP 400', 'Read the log.', always);
    };
    expect((await w.run()).items).toMatchObject([{ blocker }, { state: 'FIXED' }]);
  });
});

test("a retired lesson is in no later prompt, not even its own item's", async () => {
  const w = world([{ id: 'a', plans: [...wrong(2), good('a')] }]);
  w.journal.listen(({ event }) => event.type === 'reflected' && w.memory.retire(event.lesson, 'kim'));
  await w.run();
  const [{ text }] = w.memory.lessons();
  expect(workerPrompts(w).map((prompt) => prompt.includes(text))).toEqual([false, false, false]);
});

describe('approval', () => {
  test('a plan is held until it is approved, and a rejection reaches the Worker', async () => {
    const w = world([{ id: 'a', plans: [good('a', { ugly: 'yes' }), good('a')] }]);
    await w.run({ approval: 'model' });
    reject(w.journal, 'a', 'kim', 'Too ugly');
    await w.run({ approval: 'model' });
    await w.run({ approval: 'model' });
    expect([w.count('apply'), w.requests.length]).toEqual([0, 2]);
    expect(workerPrompts(w)[1]).toContain('Too ugly');
    expect(() => approve(w.journal, 'a', 'kim', 1)).toThrow(/no longer the one/);
    approve(w.journal, 'a', 'kim');
    await w.run({ approval: 'model' });
    expect(w.item('a').fix).toMatchObject({ approvedBy: 'kim', outcome: 'proven' });
  });
});

describe('memory', () => {
  const onAnotherTarget = async (first, specs, options = {}) => {
    const second = world(specs);
    await run({ ...second.parts(), memory: first.memory }, options, never);
    return second;
  };

  test("a model's proven fix serves another target, unless memory is withheld or the item has changed", async () => {
    const spec = { id: 'a', plans: [good('a')] };
    const first = world([spec, ...fixable(1)]);
    await first.run();
    const second = await onAnotherTarget(first, [spec, ...fixable(1)]);
    expect([story(second, 'a'), story(second, 'item0'), second.requests]).toEqual([
      ['proven proven'],
      ['upstream proven'],
      [],
    ]);
    expect(story(await onAnotherTarget(first, [spec], { noMemory: true }), 'a')).toEqual(['model proven']);
    expect(story(await onAnotherTarget(first, [{ ...spec, revision: '2' }]), 'a')).toEqual(['model proven']);
  });

  test('a fix for something that only one target has is not remembered', async () => {
    const w = world([{ id: 'a', plans: [{ ...good('a'), local: true }] }]);
    await w.run();
    expect([story(w, 'a'), w.memory.fixes()]).toEqual([['model proven'], []]);
  });

  test('what a change has shown is a lesson for every family, once the change is proven', async () => {
    const w = world([
      { id: 'a', plans: [{ ...good('a'), local: true, lesson: 'A job undid it.' }] },
      { id: 'b', plans: [{ ...good('b', { 'at-boot': 'b' }), local: true, lesson: 'Nothing shows this.' }] },
    ]);
    await w.run();
    expect(w.memory.lessonsFor('simulation', 'another family', 9)).toMatchObject([
      { text: 'A job undid it.', wins: 1 },
    ]);
    expect(w.memory.lessons().map(({ text }) => text)).not.toContain('Nothing shows this.');
  });

  test('a fix that fails its proof is not remembered', async () => {
    const w = world([{ id: 'a', plans: [good('a', { 'at-boot': 'a' })] }]);
    await w.run();
    expect(w.memory.fixFor('simulation', w.item('a').item)).toBeUndefined();
  });

  test('a lesson reaches its family, gains credit, and is retired once it keeps failing', async () => {
    const first = world([{ id: 'a', plans: [...wrong(1), good('a')] }]);
    await first.run();
    expect(first.memory.lessons()).toMatchObject([{ wins: 1, losses: 0, attempt: 1 }]);
    const spec = { id: 'a', revision: '2', plans: wrong(9) };
    expect(workerPrompts(await onAnotherTarget(first, [spec], { noMemory: true }))[0]).toBe('Fix a.');
    expect(workerPrompts(await onAnotherTarget(first, [spec]))[0]).toContain('Cure 2.');
    await onAnotherTarget(first, [spec]);
    expect(first.memory.lessons()).toContainEqual(expect.objectContaining({ wins: 1, retiredBy: 'its record' }));
  });

  test('an operator can retire a lesson', async () => {
    const w = world([{ id: 'a', plans: [...wrong(1), good('a')] }]);
    await w.run();
    retireLesson(w.journal, w.memory, 1, 'kim');
    expect(w.memory.lessonsFor('simulation', 'family', 5)).toEqual([]);
    expect(w.events('lesson_retired')).toMatchObject([{ by: 'kim' }]);
  });
});
