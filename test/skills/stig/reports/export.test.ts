import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assess } from '../../../../skills/stig/reports/assess.js';
import { carry } from '../../../../skills/stig/reports/carry.js';
import { warningsFor, WRITERS } from '../../../../skills/stig/reports/formats.js';
import { manualIn } from '../../../../skills/stig/reports/manual/read.js';
import { checklistIn } from '../../../../skills/stig/reports/read.js';
import { scanIn } from '../../../../skills/stig/reports/scan.js';
import { printable } from '../../../../skills/stig/reports/text.js';
import { arfOf, manualOf, resultsOf, STREAM } from '../scap/content/files.js';
import { csvRows, HOSTILE, imported } from './readers.js';

const input = (text) => ({ text, source: 'file' });
const manual = manualIn(input(manualOf()));
const now = new Date(0);
const statuses = ({ findings }) => findings.map(({ status }) => status);

function scan(changes = {}, options?) {
  const verdicts = {
    age: 'pass',
    extra: 'notselected',
    first: 'pass',
    second: 'fail',
    screen: 'notapplicable',
    ...changes,
  };
  const pairs = Object.entries(verdicts).map(([id, verdict]) => [`xccdf_test_rule_${id}`, verdict]);
  return scanIn(input(arfOf(resultsOf(pairs, options))));
}

const assessed = (...scans) => assess({ manual, scans, now });

describe('a pass under another revision', () => {
  const older = scanIn(input(resultsOf([['SV-200010r9_rule', 'pass']])));
  const question = {
    why: 'Another release.',
    evidence: [{ command: 'grep age x', output: '60', finding: 'If not, this is a finding.' }],
  };
  const answer = { status: 'not_applicable', author: 'AO', expires: '2031-01-31', comment: 'No passwords here' };
  const first = (ruling) =>
    assess({ manual, scans: [older], now, rulingOn: ({ stigId }) => (stigId.endsWith('10') ? ruling : undefined) });

  it('is for review, also in the results that name the scanner', () => {
    expect(first()).toMatchObject({
      findings: { 0: { status: 'not_reviewed', verdict: 'notchecked' } },
      warnings: [expect.stringContaining('1 rules differ')],
    });
  });

  it("stands where the check text's commands confirm it", () => {
    const { findings, warnings } = first({ status: 'not_a_finding', question: { ...question, confirmed: true } });
    expect([findings[0], warnings]).toMatchObject([
      { status: 'not_a_finding', details: expect.stringMatching(/Result: pass[^]*\$ grep age x\n60/) },
      [],
    ]);
  });

  it("takes a person's answer, which no older checklist brings back once it has woken", () => {
    const answered = first({ status: 'not_applicable', question, answer });
    expect(imported('ckl', WRITERS.ckl(answered)).reviews[0]).toMatchObject({
      result: 'notapplicable',
      comment: expect.stringContaining('answered by AO'),
    });
    const woken = first({ status: 'not_reviewed', question, answer: { ...answer, woken: 'expired' } });
    expect(carry(woken, checklistIn(input(WRITERS.ckl(answered)))).assessment.findings[0].status).toBe('not_reviewed');
  });
});

describe('results laid over a manual STIG', () => {
  it('open a requirement on any failure, and leave an unchecked one Not Reviewed', () => {
    expect(statuses(assessed(scan()))).toEqual(['not_a_finding', 'open', 'not_applicable', 'not_reviewed']);
  });

  it.each([
    ['pass', 'not_a_finding'],
    ['notapplicable', 'not_a_finding'],
    ...['notselected', 'notchecked', 'error', 'unknown', 'fixed', 'informational'].map((verdict) => [
      verdict,
      'not_reviewed',
    ]),
  ])('make pass beside %s into %s', (second, status) => {
    expect(statuses(assessed(scan({ second })))[1]).toBe(status);
  });

  it('take the newest scan that settles a requirement, and say where scans disagree', () => {
    const assessment = assessed(scan({ age: 'error', second: 'pass' }, { time: '2026-06-01T00:00:00Z' }), scan());
    expect(statuses(assessment).slice(0, 2)).toEqual(['not_a_finding', 'not_a_finding']);
    expect(assessment.warnings).toEqual([expect.stringMatching(/disagree on TEST-01-000020: pass/)]);
  });

  it('warn of another release, and of results that have no row', () => {
    const { warnings, findings } = assess({ manual: manualIn(input(manualOf(['a', 'b'], 2))), scans: [scan()], now });
    expect(warnings).toEqual([
      expect.stringMatching(/another release/),
      expect.stringMatching(/screen \(notapplicable\)/),
    ]);
    expect(findings[0].details).toContain('written for SV-200010r1_rule');
  });

  it('match by SV- number where they name no STIG ID', () => {
    const results = resultsOf([['xccdf_mil.disa.stig_rule_SV-200040r9_rule', 'fail']]);
    expect(statuses(assessed(scanIn(input(results))))[3]).toBe('open');
  });

  it('are refused for two hosts, for no rule of the manual, or over a benchmark', () => {
    expect(() => assessed(scan(), scan({}, { host: 'web10' }))).toThrow(/about one host/);
    expect(() => assessed(scanIn(input(resultsOf([['age', 'pass']]))))).toThrow(/name no STIG ID/);
    expect(() => manualIn(input(STREAM))).toThrow(/not a manual STIG/);
  });
});

describe('the writers', () => {
  const waived = scan({ age: 'fail' });
  waived.outcomes[0].waiver = { reason: 'Keys only', owner: 'ISSM', expires: '2027-01-31' };
  waived.outcomes[2].open = { owner: 'operator', reason: 'No log server', wake: 'log_server is set' };

  it.each(['ckl', 'cklb', 'xccdf'])('give STIG Manager every row of %s', (format) => {
    const { target, benchmarkId, revisionStr, reviews } = imported(format, WRITERS[format](assessed(waived)));
    expect([target.name, target.ip, benchmarkId, revisionStr]).toEqual([
      'web1',
      '192.0.2.7',
      'Test_STIG',
      format === 'xccdf' ? null : 'V2R1',
    ]);
    expect(reviews.map(({ ruleId, result }) => `${ruleId} ${result}`)).toEqual([
      'SV-200010r1_rule fail',
      'SV-200020r1_rule fail',
      'SV-200030r1_rule notapplicable',
      'SV-200040r1_rule notchecked',
    ]);
    expect(reviews[0].comment + reviews[0].detail).toContain('Waived by ISSM until 2027-01-31: Keys only');
    expect(reviews[1].detail).toContain('Owner: operator\nReason: No log server');
  });

  it('give a POA&M row for each open finding', () => {
    const [, first, second, ...rest] = csvRows(WRITERS.poam(assessed(waived)));
    expect(first).toMatchObject({
      0: 'IA-5(1)',
      1: 'CCI-000366',
      3: 'CAT II',
      5: expect.stringContaining('Keys only'),
      8: '2027-01-31',
    });
    expect(second).toMatchObject({
      5: expect.stringContaining('To be completed'),
      6: 'operator',
      7: 'Mend it.',
      8: '2026-07-30',
      9: 'web1',
    });
    expect(rest).toEqual([]);
  });

  it('give OSCAL a finding only where there is a judgement', () => {
    const [result] = JSON.parse(WRITERS.oscal(assessed(scan())))['assessment-results'].results;
    expect(result.findings.map(({ target }) => target.status.state)).toEqual(['satisfied', 'not-satisfied']);
    expect([result.observations.length, result.risks.length]).toEqual([4, 1]);
    expect(result['reviewed-controls']['control-selections']).toEqual([
      { 'include-controls': [{ 'control-id': 'ia-5.1' }] },
    ]);
  });

  it('need the manual for a checklist, and for nothing else', () => {
    const assessment = assess({ scans: [scan()], now });
    expect(() => WRITERS.ckl(assessment)).toThrow(/--manual/);
    expect(csvRows(WRITERS.poam(assessment))[1][2]).toBe('TEST-01-000020, second');
    expect(warningsFor('xccdf', assessment)).toEqual([expect.stringContaining('STIG Manager does not import')]);
  });

  it("keep every part's verdict when details are too long", () => {
    const long = scan();
    long.outcomes[1].details = 'x'.repeat(50_000);
    const { details } = checklistIn(input(WRITERS.ckl(assessed(long)))).entries[1];
    expect(details.length).toBeLessThanOrEqual(32_767);
    expect(details).toMatch(/\[cut short\]\n\nsecond: fail/);
  });

  it('keep any text as text', () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.tuple(fc.constantFrom('=', ' +', '\t-', '\r@', '<'), fc.string()).map((parts) => parts.join('')),
    );
    const staysText = fc.property(text, (words) => {
      const assessment = assessed(scan({}, { host: '=a&amp;b' }));
      const override = { severity: 'low', reason: words };
      const finding = assessment.findings[1];
      assessment.findings[1] = {
        ...finding,
        details: words,
        comments: words,
        override,
        requirement: { ...finding.requirement, title: words },
      };
      const safe = printable(words);
      for (const format of ['ckl', 'cklb']) {
        const { entries } = checklistIn(input(WRITERS[format](assessment)));
        expect(entries[1]).toMatchObject({ status: 'open', details: safe, comments: safe, override: { reason: safe } });
      }
      expect(scanIn(input(WRITERS.xccdf(assessment))).outcomes[1].details ?? '').toBe(safe.trim());
      const rows = csvRows(WRITERS.poam(assessment));
      expect(rows.map((row) => row.length)).toEqual([10, 10]);
      expect(rows.flat().filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
      const { description } = JSON.parse(WRITERS.oscal(assessment))['assessment-results'].results[0].observations[1];
      expect(description.replace(/\\./g, '')).not.toMatch(/[<[`*]/);
      for (const write of Object.values(WRITERS)) expect(write(assessment)).not.toMatch(/(?![\t\r\n])[\p{Cc}\p{Cs}]/u);
    });
    fc.assert(staysText, { seed: 6, numRuns: 40, examples: [[HOSTILE]] });
  });
});

describe.each(['ckl', 'cklb'])('carrying from %s', (format) => {
  function lastQuarter(edits, from = assessed(scan())) {
    const findings = from.findings.map((finding, at) => ({ ...finding, ...edits[at] }));
    return checklistIn(input(WRITERS[format]({ ...from, findings })));
  }
  const answer = {
    status: 'not_a_finding',
    details: 'Asked on Monday.',
    comments: 'See the plan.',
    override: { severity: 'low', reason: 'Isolated' },
  };

  it("keeps a person's answer where only white space changed, and lists the rest", () => {
    const next = manualIn(input(manualOf(['Check  the\nage.', 'Check three halves.', 'Check the screen.'], 2)));
    const { assessment, review } = carry(
      assess({ manual: next, scans: [], now }),
      lastQuarter([answer, answer, {}, answer]),
    );
    expect(assessment.findings).toMatchObject([
      answer,
      { status: 'not_reviewed', comments: '' },
      { status: 'not_applicable' },
    ]);
    expect(review.map(({ stigId, cause }) => `${stigId} ${cause}`)).toEqual([
      'TEST-01-000020 changed',
      'TEST-01-000040 removed',
    ]);
    expect(assessment.host).toMatchObject({ name: 'web1', ip: '192.0.2.7' });
  });

  it("lets a new scan replace an old scan's result, and keeps the comment on it", () => {
    const { assessment, review } = carry(assessed(scan({ age: 'fail' })), lastQuarter([{ comments: 'Seen.' }]));
    expect(assessment.findings[0]).toMatchObject({
      status: 'open',
      comments: 'Seen.',
      details: expect.not.stringContaining('Result: pass'),
    });
    expect(review).toEqual([]);
  });

  it('has nothing to carry or review where a new scan covers what only an old scan said', () => {
    const next = assess({ manual: manualIn(input(manualOf(['a', 'b', 'c']))), scans: [scan()], now });
    expect(carry(next, lastQuarter([]))).toMatchObject({ carried: 0, review: [] });
  });

  it("keeps a person's finding against a scan that passes, and reports the conflict each quarter", () => {
    const once = carry(assessed(scan()), lastQuarter([{ ...answer, status: 'open' }]));
    const twice = carry(assessed(scan()), lastQuarter([], once.assessment));
    expect(once.assessment.findings[0]).toMatchObject({
      status: 'open',
      details: expect.stringMatching(/^Asked on Monday\.[^]*Result: pass/),
    });
    expect(once.review).toEqual([{ stigId: 'TEST-01-000010', cause: 'conflict', was: 'open' }]);
    expect([twice.assessment.findings, twice.review]).toEqual([once.assessment.findings, once.review]);
  });

  it.each(['not_a_finding', 'not_applicable'])("never hides today's failure behind %s", (status) => {
    const once = carry(assessed(scan()), lastQuarter([{}, { ...answer, status }]));
    expect(once.assessment.findings[1]).toMatchObject({
      ...answer,
      status: 'open',
      details: expect.stringMatching(/^An older checklist had it as Not.*\n\nAsked on Monday\.[^]*Result: fail/),
    });
    expect(once.review).toEqual([{ stigId: 'TEST-01-000020', cause: 'conflict', was: status }]);
    expect(csvRows(WRITERS.poam(once.assessment))).toHaveLength(2);
    expect(carry(assessed(scan()), lastQuarter([], once.assessment)).assessment).toEqual(once.assessment);
  });

  it("keeps a note wherever it stands in or beside a scan's text, and that text does not pile up", () => {
    const lines = assessed(scan()).findings[1].details.split('\n');
    for (let at = 0; at <= lines.length; at++) {
      const details = lines.toSpliced(at, 0, 'Accepted by the AO, memo 7.').join('\n');
      const once = carry(assessed(scan()), lastQuarter([{}, { details }])).assessment;
      const twice = carry(assessed(scan()), lastQuarter([], once)).assessment;
      expect(once.findings[1].details).toContain('memo 7');
      expect(twice.findings[1].details).toBe(once.findings[1].details);
    }
  });

  it('keeps what stands between and inside the unsealed scan texts of older releases', () => {
    const old = (year, line) =>
      `Tool: demo\nTime: ${year}-01-01T00:00:00Z\nResult: fail\nr: fail\n${line}End of scan result.`;
    const details = `${old(2026, 'Inside.\n')}\nBetween.\n${old(2025, '')}`;
    const [finding] = carry(assessed(scan()), lastQuarter([{ status: 'open', details }])).assessment.findings;
    expect(finding).toMatchObject({
      status: 'not_a_finding',
      details: expect.stringMatching(/^Inside\.\n\nBetween\.\n\nTool/),
    });
  });

  it('makes one answer of two for the same rule, with the gravest status', () => {
    const old = lastQuarter([{}, {}, {}, answer]);
    old.entries.push({ ...old.entries[3], status: 'open', details: 'Not on instance B.', comments: 'Ticket 12' });
    const { assessment, review } = carry(assessed(scan()), old);
    expect(assessment.findings[3]).toMatchObject({ status: 'open', comments: 'See the plan.\n\nTicket 12' });
    expect(assessment.findings[3].details).toMatch(/NotAFinding:\nAsked on Monday[^]*instance B/);
    expect(review).toMatchObject([{ cause: 'merged' }]);
  });

  it("keeps the asset's fields, title and marking through any number of carries, or names the loss", () => {
    const host = {
      ...{ name: 'web1', ip: '192.0.2.7, 192.0.2.8', role: 'Member Server', assetType: 'Non-Computing' },
      ...{ techArea: 'Database Review', webOrDatabase: true, site: 'orders', instance: 'pg15', comment: 'Rack 4' },
    };
    const heading = { host, marking: 'CUI', title: 'Orders, first quarter' };
    const again = (from) => carry(assessed(scan()), lastQuarter([], from)).assessment;
    expect(again(again({ ...assessed(scan()), ...heading }))).toMatchObject({ ...heading, warnings: [] });

    const moved = lastQuarter([]);
    Object.assign(moved.host, { ip: '198.51.100.1', role: 'Bastion' });
    expect(carry(assessed(scan()), moved).assessment.warnings).toEqual([
      expect.stringContaining('the IP address "198.51.100.1", now "192.0.2.7"'),
      expect.stringContaining('the role "Bastion", now "None"'),
    ]);
  });

  it('refuses a file that is cut off, or has a status that it does not know', () => {
    const text = WRITERS[format](assessed(scan()));
    expect(() => checklistIn(input(text.slice(0, -30)))).toThrow(/cut off/);
    expect(() => checklistIn(input(text.replace(/(?<=[>"])open(?=[<"])/i, 'Done')))).toThrow(
      /TEST-01-000020 the status "Done"/,
    );
  });
});
