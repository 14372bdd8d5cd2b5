import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ARMS, seededBy, turnsOf } from '../../../../skills/stig/bench/scenarios/arms.js';
import { PROFILE, tailoringFor } from '../../../../skills/stig/bench/scenarios/profile.js';
import { LIBRARY, packsOf, readScenarios, stage } from '../../../../skills/stig/bench/scenarios/scenario.js';
import { rowsOf, summaryOf, tableOf } from '../../../../skills/stig/bench/scenarios/table.js';
import { loadContent } from '../../../../skills/stig/scap/content/load.js';
import { STREAM, saved, tailoringOf } from '../scap/content/files.js';

const BODY = 'spoil() { true; }\nholds() { false; }\n';

function read(text) {
  const folder = mkdtempSync(join(tmpdir(), 'stigwright-scenarios-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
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

it('adds the packs up, and shows the spread over the seeds', () => {
  const played = (seed, results, unhealthy = []) => ({
    ...{ arm: 'with retries', seed, unhealthy },
    outcomes: results.map((result) => ({ result, harmed: false, drafts: 1, tokens: 10 })),
  });
  const all = [
    played(1, ['fixed', 'false']),
    played(2, ['fixed', 'fixed']),
    played(1, ['open'], ['sshd']),
    played(2, ['fixed']),
  ];
  const rows = rowsOf('test', all);
  expect(rows).toMatchObject([{ scenarios: 3, fixed: [1, 3], false: [1, 0], harm: [1, 0], tokens: [30, 30] }]);
  expect(tableOf({ system: 'Linux', rows, unfit: {} })).toMatch(/with retries +3 +2 \(1 to 3\)/);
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
  const arms = ARMS.filter(({ id }) => ['content', 'retries', 'reflection'].includes(id));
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
