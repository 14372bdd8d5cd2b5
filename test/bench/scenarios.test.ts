import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Memory } from '../../appliance/memory/memory.js';
import { LADDER, teach, turnsOf } from '../../bench/arms.js';
import { figuresOf } from '../../bench/figures.js';
import { remembering, seededBy } from '../../bench/replies.js';
import { PROFILE, tailoringFor } from '../../bench/cases.js';
import { LIBRARY, packsOf, readScenarios, stage } from '../../bench/scenarios/scenario.js';
import { summaryOf, tableOf } from '../../bench/table.js';
import { loadContent } from '../../skills/stig/scap/content/load.js';
import { STREAM, saved, tailoringOf } from '../skills/stig/scap/content/files.js';

const BODY = 'spoil() { true; }\nholds() { false; }\n';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'stigwright-scenarios-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function read(text) {
  const folder = scratch();
  writeFileSync(join(folder, 'sshd-one.sh'), text);
  return readScenarios(folder);
}

describe('scenarios', () => {
  it('are sixty or more, and a third of them are the test set', () => {
    const all = readScenarios(LIBRARY);
    expect(all.length).toBeGreaterThanOrEqual(60);
    expect(3 * all.filter(({ set }) => set === 'test').length).toBe(all.length);
  });

  it('are read alike with Windows line ends, and in any letter case', () => {
    const text = `# rule: a b\n# only: rhel\n# Some words: not a field.\n${BODY}`;
    expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(read(text));
    for (const one of [text, `#Rule : A, b\n# ONLY: RHEL\n${BODY}`])
      expect(read(one)).toMatchObject([{ name: 'sshd-one', rules: ['a', 'b'], only: 'rhel', set: 'tuning' }]);
  });

  it.each([
    [BODY, /is missing\s+→ at rule/],
    [`# rule: a\n# sets: test\n${BODY}`, /sets/],
    [`# rule: a\n# only: suse\n${BODY}`, /debian/],
    ['# rule: a\nspoil() { true; }\n', /does not define holds/],
  ])('are refused with the cause: %j', (text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });

  it('share the guest unless they have one rule, or one would upset its subsystem', () => {
    const all = [
      { name: 'pam-typo', rules: ['a'], alone: 'yes' },
      { name: 'pam-job', rules: ['missing', 'b'] },
      { name: 'sshd-job', rules: ['c'] },
      { name: 'sshd-unit', rules: ['c'] },
      { name: 'sshd-policy', rules: ['d'], only: 'rhel' },
      { name: 'sshd-other', rules: ['missing'] },
    ];
    const packs = packsOf(stage(all, 'debian', ['a', 'b', 'c', 'd']));
    expect(packs.map((pack) => pack.map(({ name }) => name))).toEqual([
      ['pam-job', 'sshd-job'],
      ['sshd-unit', 'pam-typo'],
    ]);
  });
});

it('gives equal requests of two arms one seed, and a repeated one another', () => {
  const seedsOf = (seed, prompts) => {
    const model = seededBy(seed, { complete: (request) => request.seed });
    return prompts.map((prompt) => model.complete({ prompt, seed: Math.random() }));
  };
  const [first, repeated] = seedsOf(1, ['a', 'a']);
  expect(seedsOf(1, ['b', 'a'])[1]).toBe(first);
  expect(new Set([first, repeated, ...seedsOf(2, ['a'])]).size).toBe(3);
});

it('asks the model nothing twice, in another arm or after an interruption', async () => {
  const [folder, asked] = [scratch(), []];
  const ask = (name, prompt) => {
    const model = { info: async () => ({ name }), complete: async () => ({ text: `reply ${asked.push(prompt)}` }) };
    return remembering(model, folder).complete({ prompt });
  };
  const replies = [await ask('m', 'a'), await ask('m', 'b'), await ask('m', 'a'), await ask('other', 'a')];
  expect(replies.map(({ text }) => text)).toEqual(['reply 1', 'reply 2', 'reply 1', 'reply 3']);
});

it("teaches another memory's lessons once, with their credit, and revives none that is retired", () => {
  const file = join(scratch(), 'memory.db');
  const [teacher, pupil] = [new Memory(file), new Memory(':memory:')];
  const source = { journal: 'j', attempt: 1 };
  const learn = (text) => teacher.addLesson({ ...source, environment: 'e', family: 'f', item: 'i', text, at: 1 });
  teacher.credit(learn('helps'), source, true, 2);
  teacher.credit(learn('misleads'), source, false, 1);
  teach(pupil, file);
  teach(pupil, file);
  expect(pupil.lessons()).toEqual(teacher.lessons());
  expect(pupil.lessonsFor('e', 'f', 9)).toMatchObject([{ text: 'helps', wins: 1 }]);
  teacher.close();
});

it('adds the cases up, and shows the spread over the seeds', () => {
  const scan = { ms: 1, verdicts: {}, notInEffect: [] };
  const turn = (seed, results, unhealthy = []) => ({
    turn: { arm: { name: 'with retries' }, seed },
    result: {
      ...{ ms: 1, phases: {}, claimed: [], after: scan, unhealthy },
      outcomes: results.map((result) => ({ result, harmed: false, drafts: 1, tokens: 10 })),
    },
  });
  const played = (...turns) => ({ set: 'test', start: { system: 'Linux', before: scan, unfit: {} }, turns });
  const figures = figuresOf([
    played(turn(1, ['fixed', 'false']), turn(2, ['fixed', 'fixed'])),
    played(turn(1, ['open'], ['sshd']), turn(2, ['fixed'])),
  ]);
  expect(figures.rows).toMatchObject([{ scenarios: 3, fixed: [1, 3], false: [1, 0], harm: [1, 0], tokens: [30, 30] }]);
  expect(tableOf(figures)).toMatch(/^The test set +with retries\nScenarios +3\n +fixed +2 \(1 to 3\)$/m);
});

it('names what went wrong in an arm', () => {
  const outcomes = [
    { scenario: 'a', result: 'fixed', harmed: true },
    { scenario: 'b', result: 'false', harmed: false },
    { scenario: 'c', result: 'open', harmed: false },
  ];
  expect(summaryOf({ outcomes, unhealthy: ['sshd: down'] })).toBe('1 of 3 fixed; false: b; harm: a, sshd: down');
});

it('plays the arms without a model once, and then a whole seed before the next', () => {
  const arms = LADDER.filter(({ id }) => ['content', 'retries', 'reflection'].includes(id));
  expect(turnsOf(arms, [1, 2]).map(({ arm, seed }) => `${arm.id} ${seed}`)).toEqual([
    'content 0',
    'retries 1',
    'reflection 1',
    'retries 2',
    'reflection 2',
  ]);
});

it.each([
  ['nothing else', {}, '60'],
  ['a site value', { values: () => '45' }, '45'],
  ['a tailoring', { tailoring: tailoringOf('<set-value idref="days">30</set-value>') }, '30'],
])("cuts the profile down to the scenarios' rules where the config has %s", async (_, config, days) => {
  const files = { file: saved(STREAM), profile: 'stig', ...config };
  const tailoring = saved(tailoringFor(await loadContent(files), ['age']));
  const { rules } = await loadContent({ ...files, tailoring, profile: PROFILE });
  expect(rules).toMatchObject([{ shortId: 'age', values: { days } }]);
});

it("keeps the rules that a scenario's rule requires", async () => {
  const files = { file: saved(STREAM), profile: 'stig' };
  const tailoring = saved(tailoringFor(await loadContent(files), ['second']));
  const { rules } = await loadContent({ ...files, tailoring, profile: PROFILE });
  expect(rules.map(({ shortId }) => shortId)).toEqual(['first', 'second']);
});
