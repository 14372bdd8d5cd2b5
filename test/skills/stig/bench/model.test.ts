import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Outage } from '../../../../appliance/errors.js';
import { defaultLimits } from '../../../../appliance/limits.js';
import { fits } from '../../../../appliance/model/json-schema.js';
import { ARMS, playAll } from '../../../../skills/stig/bench/model/arms.js';
import { confirm } from '../../../../skills/stig/bench/model/confirm.js';
import { Ledger, remembering } from '../../../../skills/stig/bench/model/ledger.js';
import { isScored, pick } from '../../../../skills/stig/bench/model/pick.js';
import { sample, seeded } from '../../../../skills/stig/bench/model/sampler.js';
import { rowOf } from '../../../../skills/stig/bench/model/table.js';
import { play } from '../../../../skills/stig/bench/model/trial.js';
import { EVERY_SHAPE, planSchema } from '../../../../skills/stig/fix/grammar.js';
import { Redactor } from '../../../../skills/stig/secrets/redactor.js';
import { and, check, lines, ovalTest, results } from '../scap/oval/build.js';

const signal = new AbortController().signal;
const CONF = '/etc/app.conf';
const names = Array.from({ length: 120 }, (_, n) => `rule_${n}`);
const arm = (name) => ARMS.find((one) => one.name === name);
const setting = (value) => ({ steps: [{ step: 'set_line', path: CONF, line: `retries=${value}` }] });
const thought = ({ properties }) => ({
  it_still_fails_because: properties.it_still_fails_because.enum[0],
  the_next_change_must: 'Lower it.',
});

function problem(shortId, family = 'app') {
  const bound = '<subexpression datatype="int" operation="less than or equal">3</subexpression>';
  const test = ovalTest('t', 'textfilecontent54', lines(CONF, '^retries=(\\d+)$'), bound);
  const prose = { title: shortId, description: 'Limit the retries.', fixText: '' };
  return {
    rule: { id: shortId, shortId, ...prose, checks: [check(and('t'), test)] },
    family,
    system: 'Linux',
    site: {},
    evidence: { results: results(false, { t: false }, { 't.o': [] }), notInEffect: [] },
    files: [{ path: CONF, real: CONF, kind: 'text', bytes: Buffer.from('other=1\n') }],
  };
}

/** A model whose first draft for a rule is too high, and whose later ones are right. */
function scripted() {
  const requests = [];
  const complete = async (request) => {
    requests.push(request);
    const reply = request.schema.properties.steps
      ? setting(request.temperature < 0.2 ? 9 : 2)
      : thought(request.schema);
    const usage = { promptTokens: 100, completionTokens: 10, promptMs: 1, completionMs: 1 };
    return { text: JSON.stringify(reply), stop: 'done', ...usage };
  };
  return { requests, complete, info: async () => ({ name: 'm', contextTokens: 9000 }), countTokens: async () => 1 };
}

const stageOf = (model, verdictOf = () => ({ fixed: true, reason: '', output: '' })) => ({
  model,
  verdictOf,
  limits: defaultLimits,
  redactor: new Redactor([]),
  signal,
});

describe('the choice of rules', () => {
  it('fills both halves, leaves out no family, and does not depend on the order', () => {
    const items = names.map((name, n) => ({ name, family: n < 110 ? 'large' : name }));
    const picked = pick(items);
    expect([picked.length, picked.filter(({ name }) => isScored(name)).length]).toEqual([44, 22]);
    expect(new Set(picked.map(({ family }) => family)).size).toBe(11);
    expect(pick(items.toReversed())).toEqual(picked);
  });
});

describe('the random sampler', () => {
  it('keeps to the widest grammar', () => {
    const schema = planSchema(EVERY_SHAPE, 1, 3);
    const plans = names.slice(0, 10).map((seed) => JSON.stringify(sample(schema, 'Set `a b`.\n\nNow', seeded(seed))));
    expect(plans.filter((plan) => !fits(schema, plan))).toEqual([]);
    expect(new Set(plans).size).toBe(10);
  });
});

describe('an arm', () => {
  it('is charged with its failed drafts and its reflections', async () => {
    const trial = await play(arm('with reflection'), problem('a'), [], stageOf(scripted()));
    expect(trial.drafts.map(({ outcome }) => outcome)).toEqual(['futile', 'fixed']);
    expect(rowOf(trial.arm, [trial])).toMatchObject({ fixed: 1, fixedAtOnce: 0, completionTokens: 30 });
  });

  it('hears nothing of the check when it has the rule text alone', async () => {
    const [plain, briefed] = [scripted(), scripted()];
    await play(arm('rule text alone'), problem('a'), [], stageOf(plain));
    await play(arm('full brief'), problem('a'), [], stageOf(briefed));
    expect(plain.requests.map(({ prompt }) => prompt.includes('at most'))).toEqual([false]);
    expect(briefed.requests.map(({ prompt }) => prompt.includes('at most'))).toEqual([true, true]);
  });

  it('gets no credit from rehearsal, and drafts again when the guest fails its plan', async () => {
    const outcomes = async (verdict) => {
      const stage = stageOf(scripted(), () => verdict);
      return (await play(arm('full brief'), problem('a'), [], stage)).drafts.map(({ outcome }) => outcome);
    };
    expect(await outcomes(undefined)).toEqual(['futile', 'unconfirmed']);
    expect(await outcomes({ fixed: false, reason: 'No.', output: '' })).toEqual(['futile', 'failed', 'failed']);
  });

  it('takes lessons only from the tuning half', async () => {
    const [first, second, third] = names.filter(isScored);
    const tuning = names.find((name) => !isScored(name));
    const problems = [problem(first), problem(second, 'other'), problem(third, 'other'), problem(tuning)];
    const taught = (await playAll(problems, stageOf(scripted()))).filter(({ lessons }) => lessons.length > 0);
    expect(taught).toMatchObject([first, second, third].map((rule) => ({ rule, arm: 'with reflection and lessons' })));
    expect(new Set(taught.flatMap(({ lessons }) => lessons)).size).toBe(1);
  });

  it('asks the model nothing twice, in another arm or after an interruption', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'stigwright-ledger-'));
    const model = scripted();
    const asked = [];
    for (const name of ['full brief', 'with reflection', 'with reflection']) {
      const ledger = new Ledger(join(folder, 'model.db'));
      await play(arm(name), problem('a'), [], stageOf(remembering(model, ledger.shelf('reply'))));
      ledger.close();
      asked.push(model.requests.length);
    }
    rmSync(folder, { recursive: true });
    expect(asked).toEqual([2, 4, 4]);
  });
});

describe('confirmation', () => {
  /** Each script is `VERB RULE`: `fix` makes the rule pass, `spoil` keeps it from passing, `harm` and `cut` hurt. */
  async function verdictsOn(plans, before = []) {
    let done = before;
    const batches = [];
    const verdicts = {};
    const passes = (item) => done.includes(`fix ${item}`) && !done.includes(`spoil ${item}`);
    const apply = async (tasks) => {
      done = tasks.flatMap(({ change }) => change.body.steps.map(({ script }) => script));
      batches.push(tasks.map(({ item }) => item).join(''));
      if (done.includes('cut')) throw new Outage('ssh', 'lost');
      return tasks.map(({ change }) => ({
        output: '',
        resources: change.body.steps.map(({ script }) => script.split(' ')[1]),
      }));
    };
    const workspace = {
      executor: { apply },
      evaluator: {
        health: async () => [{ name: 'mission', status: done.includes('harm') ? 'failed' : 'ok', detail: 'down' }],
        grade: async (items) => ({
          grades: items.map((item) => ({ item, verdict: passes(item) ? 'pass' : 'fail', unmet: [] })),
        }),
      },
      checkpoint: { save: async () => {} },
      revert: { restore: async () => (done = []) },
    };
    const proposals = Object.entries(plans).map(([item, scripts]) => ({
      item,
      steps: scripts.map((script) => ({ step: 'shell', script })),
      rehearsed: false,
    }));
    const record = ({ item }, { fixed }) => (verdicts[item] = fixed);
    const waiting = () => proposals.filter(({ item }) => !(item in verdicts));
    const reads = (item, resources) => resources.includes(item);
    await confirm(Object.keys(plans), { workspace, waiting, record, reads, signal });
    return { verdicts, batches };
  }

  it('settles independent plans in one batch', async () => {
    expect(await verdictsOn({ a: ['fix a'], b: ['idle b'] })).toEqual({
      verdicts: { a: true, b: false },
      batches: ['ab'],
    });
  });

  it('neither credits nor blames a plan for what a batch-mate did', async () => {
    const { verdicts } = await verdictsOn({ a: ['fix a', 'fix b', 'spoil c'], b: ['idle b'], c: ['fix c'] });
    expect(verdicts).toEqual({ a: true, b: false, c: true });
  });

  it.each(['harm', 'cut'])('finds the plan that does the guest a %s, and fails it though it passes', async (hurt) => {
    const { verdicts } = await verdictsOn({ a: ['fix a'], b: ['fix b', hurt], c: ['fix c'] });
    expect(verdicts).toEqual({ a: true, b: false, c: true });
  });

  it('refuses a guest on which a rule passes before its plan', async () => {
    await expect(verdictsOn({ a: ['idle a'] }, ['fix a'])).rejects.toThrow('before any plan');
  });
});
