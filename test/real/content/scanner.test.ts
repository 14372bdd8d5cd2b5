import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeEach, expect, it } from 'vitest';
import { loadContent } from '../../../skills/stig/scap/content/load.js';
import { readResults } from '../../../skills/stig/scap/content/results.js';
import { assess } from '../../../skills/stig/reports/assess.js';
import { readManual } from '../../../skills/stig/reports/manual/read.js';
import { readScan } from '../../../skills/stig/reports/scan.js';
import { writeXccdf } from '../../../skills/stig/reports/xccdf.js';
import { manualOf, saved, STREAM, tailoringOf } from '../../skills/stig/scap/content/files.js';

// The fixture's checks read nothing of this machine, and no fix is run.
const oscap = (...args) => spawnSync('oscap', args, { encoding: 'utf8', maxBuffer: 2 ** 27 });

beforeEach(({ skip }) => skip(oscap('--version').status !== 0, 'oscap is not installed'));

function evaluate(xml, ...args) {
  const arf = saved('');
  expect(oscap('xccdf', 'eval', '--results-arf', arf, ...args, saved(xml)).stderr).toBe('');
  return arf;
}

function verdictsIn(arf) {
  return [...readResults(readFileSync(arf), arf).verdicts].filter(([, verdict]) => verdict !== 'notselected');
}

it.each([
  ['', 'pass pass pass notapplicable'],
  ['<set-value idref="days">61</set-value><refine-value idref="days" selector="60"/>', 'fail pass pass notapplicable'],
  ['<refine-rule idref="first" selector="strict"/><select idref="desktop" selected="false"/>', 'pass fail pass'],
  ['<select idref="first" selected="false"/><select idref="extra" selected="true"/>', 'pass notchecked notapplicable'],
  ['<select idref="pair" selected="false"/><refine-rule idref="age" role="unchecked"/>', 'notchecked notapplicable'],
])('OpenSCAP selects and grades the slices as it does the whole, tailored by %j', async (statements, verdicts) => {
  const content = await loadContent({ file: saved(STREAM), tailoring: tailoringOf(statements) });
  const whole = verdictsIn(
    evaluate(content.xml, '--profile', content.profile.id, '--tailoring-file', saved(content.tailoring)),
  );
  expect(whole.map(([, verdict]) => verdict).join(' ')).toBe(verdicts);
  // The schema wants at least one check file, so only a slice that has one is validated too.
  const alone = ({ id, checks }) => evaluate(content.slice([id]), ...(checks.length > 0 ? [] : ['--skip-valid']));
  expect(content.rules.map(alone).flatMap(verdictsIn)).toEqual(whole);
});

it.each([undefined, '<set-value idref="days">30</set-value>'])(
  "OpenSCAP grades by the site's value, over the tailoring %j",
  async (statements) => {
    const tailoring = statements && tailoringOf(statements);
    const content = await loadContent({ file: saved(STREAM), tailoring, values: () => '61' });
    const arf = evaluate(content.xml, '--profile', content.profile.id, '--tailoring-file', saved(content.tailoring));
    expect([content.rules[0].values.days, verdictsIn(arf)[0][1]]).toEqual(['61', 'fail']);
  },
);

it("OpenSCAP's ARF becomes XCCDF results that it finds valid", async () => {
  const scan = await readScan(evaluate(STREAM, '--profile', 'stig'));
  const assessment = assess({
    manual: await readManual(saved(manualOf())),
    scans: [scan],
    marking: 'CUI',
    now: new Date(),
  });
  expect(assessment.findings.map(({ verdict }) => verdict)).toEqual(['pass', 'pass', 'notapplicable', 'notchecked']);
  const result = writeXccdf(assessment).replace(/^<\?.*/, '');
  const wrapped = `<Benchmark xmlns="http://checklists.nist.gov/xccdf/1.2" id="xccdf_a_benchmark_b"><status>draft</status><version>1</version>${result}</Benchmark>`;
  // The schema also wants each result's rule in the same file, which a bare TestResult cannot offer.
  const complaints = oscap('xccdf', 'validate', saved(wrapped)).stderr.split('\n');
  expect(complaints.filter((line) => /^File/.test(line) && !/keyref/.test(line))).toEqual([]);
});
