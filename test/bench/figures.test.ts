import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { XMLValidator } from 'fast-xml-parser';
import { describe, expect, it, onTestFinished } from 'vitest';
import { TOOLS } from '../../bench/arms.js';
import { chartOf } from '../../bench/chart.js';
import { figuresOf } from '../../bench/figures.js';
import { ResultsFile } from '../../bench/results.js';
import { tableOf } from '../../bench/table.js';

const scan = (verdicts, notInEffect = []) => ({ ms: 10_000, verdicts, notInEffect });
const setup = { domain: 'lab', content: 'abc' };
const results = {
  before: scan({ kept: 'pass', broken: 'pass', gone: 'pass', firewall: 'fail', late: 'notapplicable' }),
  grading: {
    disagreements: [],
    sample: [{ rule: 'firewall', sliceMs: 1000, oscapMs: 8000 }],
  },
  oscap: {
    ms: 200_000,
    phases: { remediate: 150_000 },
    claimed: ['firewall'],
    after: scan({ kept: 'pass', broken: 'fail', gone: 'notapplicable', firewall: 'pass', late: 'fail' }, ['firewall']),
    unhealthy: [],
    outcomes: [],
  },
  stigwright: {
    ms: 150_000,
    phases: { apply: 100_000 },
    claimed: ['firewall', 'late'],
    after: scan({ kept: 'pass', broken: 'pass', gone: 'pass', firewall: 'pass', late: 'fail' }),
    unhealthy: [],
    outcomes: [],
    again: { ms: 12_000, modelCalls: 0 },
  },
};

const start = { system: 'Linux', before: results.before, unfit: {} };
const turns = TOOLS.flatMap((arm) => (results[arm.id] ? { turn: { arm, seed: 0 }, result: results[arm.id] } : []));
const profile = { set: 'profile', start, turns, grading: results.grading };

describe("the benchmark's figures", () => {
  const figures = figuresOf([profile]);
  const [oscap, stigwright] = figures.arms;

  it('count a pass that is not in effect as a false fix, and a rule that stops applying as no regression', () => {
    expect(oscap).toMatchObject({ passing: 2, holding: 1, falseFixes: ['firewall'], regressions: ['broken'] });
  });

  it("hold stigwright's own claims against the last scan", () => {
    expect(stigwright).toMatchObject({ fixed: 2, falseFixes: ['late'], proofs: { scanner: 1 }, regressions: [] });
  });

  it('count apart what rests on a stand-in, and need no trial of the slices', () => {
    const partial = figuresOf([{ ...profile, grading: undefined }], ['kept', 'late']);
    expect(partial.arms.map((arm) => arm.onStandIns)).toEqual([['kept'], ['kept']]);
    expect(tableOf(partial)).toMatch(/by a stand-in +1 +1$/m);
  });

  it('give times as ratios', () => {
    const ratios = [stigwright.timeAgainstOscap, stigwright.again.timeAgainstScan, figures.grading.ratio];
    expect(ratios).toEqual([0.75, 1.2, 0.13]);
  });

  it('give one tool alone, with no ratio', () => {
    const table = tableOf(figuresOf([{ ...profile, turns: turns.slice(1) }]));
    expect(table).toMatch(/^Rules that hold +4$/m);
    expect(table).not.toMatch(/against oscap|Scenarios/);
  });

  it('come as a table and as a chart', () => {
    expect(tableOf(figures)).toMatch(/^Time against oscap +1 +0\.75$/m);
    expect(XMLValidator.validate(chartOf(figures))).toBe(true);
  });
});

describe('an interrupted benchmark', () => {
  const measured = { starts: { profile: start }, gradings: {}, results: { 'profile/oscap': results.oscap } };

  function fileWithResults() {
    const folder = mkdtempSync(join(tmpdir(), 'stigwright-bench-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = new ResultsFile(join(folder, 'bench.json'), setup);
    file.add('starts', 'profile', start);
    file.add('results', 'profile/oscap', results.oscap);
    file.finish(figuresOf([profile]));
    return file.path;
  }

  it('keeps what it has measured', () => {
    expect(new ResultsFile(fileWithResults(), setup).read()).toEqual(measured);
  });

  it('takes an arm from another guest only where that is asked for', () => {
    const other = { ...setup, domain: 'twin' };
    expect(() => new ResultsFile(fileWithResults(), other).read()).toThrow(/another domain/);
    expect(new ResultsFile(fileWithResults(), other, ['domain']).read()).toEqual(measured);
  });

  it('does not resume with other content', () => {
    expect(() => new ResultsFile(fileWithResults(), { ...setup, content: 'new' }).read()).toThrow(/another content/);
  });

  it.each(['{"version": 1, "set', '{"version": 2, "setup": {}}', '{"version": 1, "setup": {}, "arms": []}'])(
    'refuses the file %s',
    (text) => {
      const path = fileWithResults();
      writeFileSync(path, text);
      expect(() => new ResultsFile(path, setup).read()).toThrow(/bench\.json is not a benchmark/);
    },
  );
});
