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

/** The fixture, with these checks for a rule that has none, and a script that passes if it is given the value 60. */
function withScript(checks) {
  const script =
    '#!/bin/sh\n[ "$XCCDF_VALUE_days" = 60 ] &amp;&amp; exit "$XCCDF_RESULT_PASS"\nexit "$XCCDF_RESULT_FAIL"\n';
  return STREAM.replace(/(?<=leaves out<\/x:title>\s*<x:reference>.*<\/x:reference>)/, checks)
    .replace(/(?<=<ds:checklists>[^]*)<\/cat:catalog>/, '<cat:uri name="a/days.sh" uri="#scap_test_cref_days.sh"/>$&')
    .replace(
      '</ds:checks>',
      '$&<ds:extended-components><ds:component-ref id="scap_test_cref_days.sh" xlink:href="#scap_test_ecomp_days.sh"/></ds:extended-components>',
    )
    .replace(
      '</ds:data-stream-collection>',
      (end) =>
        `<ds:extended-component id="scap_test_ecomp_days.sh" timestamp="2025-01-01T00:00:00"><script xmlns="http://open-scap.org/page/SCE_xccdf_stream">${script}</script></ds:extended-component>${end}`,
    );
}
const BY_SCRIPT =
  '<x:check system="http://open-scap.org/page/SCE"><x:check-import import-name="stdout"/> <x:check-export export-name="days" value-id="xccdf_test_value_days"/><x:check-content-ref href="a/days.sh"/></x:check>';
const FAILING_OVAL =
  '<x:check system="http://oval.mitre.org/XMLSchema/oval-definitions-5"><x:check-content-ref href="oval.xml" name="oval:test:def:3"/></x:check>';

it.for([
  ['a script that passes', 'pass', BY_SCRIPT, 60],
  ['a script that fails', 'fail', BY_SCRIPT, 61],
  ['a script, then OVAL', 'fail', BY_SCRIPT + FAILING_OVAL, 60],
  ['OVAL, then a script', 'pass', FAILING_OVAL + BY_SCRIPT, 60],
  ['either of the two', 'pass', `<x:complex-check operator="OR">${FAILING_OVAL}${BY_SCRIPT}</x:complex-check>`, 60],
])('OpenSCAP grades a slice as it does the whole, with %s', async ([, verdict, checks, days], { skip }) => {
  skip(!oscap('--version').stdout.includes('SCE Version'), 'this oscap has no plug-in for scripts');
  const tailoring = tailoringOf(`<select idref="extra" selected="true"/><set-value idref="days">${days}</set-value>`);
  const content = await loadContent({ file: saved(withScript(checks)), tailoring });
  const whole = evaluate(content.xml, '--profile', content.profile.id, '--tailoring-file', saved(content.tailoring));
  const alone = evaluate(content.slice(['xccdf_test_rule_extra']), '--skip-valid');
  for (const arf of [whole, alone]) expect(verdictsIn(arf)).toContainEqual(['xccdf_test_rule_extra', verdict]);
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
