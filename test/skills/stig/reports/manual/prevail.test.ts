import { describe, expect, it } from 'vitest';
import { judge } from '../../../../../skills/stig/grading/judge.js';
import { limitsIn } from '../../../../../skills/stig/reports/manual/limits.js';
import { ManualValues } from '../../../../../skills/stig/reports/manual/prevail.js';
import { oneTest, ruleOf } from '../../fix/rules/rule.js';
import { lines, results } from '../../scap/oval/build.js';
import { viewWith } from '../../subsystems/view.js';
import { manualOf } from './written.js';

const PATH = '/etc/app.conf';
const text = (sample: string, finding: string) =>
  `$ grep x ${PATH}\n${PATH}:${sample}\nIf ${finding}, this is a finding.`;
const CIPHERS = text('Ciphers a-1,b-2', '"Ciphers" does not contain only the ciphers "a-1,b-2", or is missing');
const IDLE = text('Idle 600', '"Idle" is not set to "600" or less');
const valuesOf = (checkText: string) => new ManualValues(manualOf({ A: checkText }));
const reading = (pattern: string, state = '') => [oneTest('textfilecontent54', lines(PATH, pattern), state)];
const atMost = (most: number) => `<subexpression datatype="int" operation="less than or equal">${most}</subexpression>`;

describe("a limit in DISA's text", () => {
  it.each([
    [CIPHERS, 'b-2,a-1', 'a-1,c-3,b-2'],
    [text('MACs a,b', '"MACs" does not contain only "a,b" in exact order'), 'a,b', 'b,a'],
    [text('MACs a,b', 'the entries have any hashes other than "a, b"'), 'a', 'a,c'],
    [IDLE, '300', '900'],
    [text('act = HALT', 'the value of the "act" option is not "SYSLOG", "SINGLE", or "HALT"'), 'single', 'ignore'],
    [text('auth pam_x.so retry=3', '"retry" is set to "0" or is greater than "3"'), '2', '4'],
    [text('minlen = 15', '"minlen" is less than "15"'), '16', '14'],
  ])('is read from %j', (checkText, right, wrong) => {
    expect(limitsIn(checkText).map(({ allows }) => [allows(right), allows(wrong)])).toEqual([[true, false]]);
  });

  it.each([
    ['a person decides', text('X no', '"X" is not set to "no" and is not documented with the ISSO')],
    ['its own sample breaks it', text('X yes', '"X" is not set to "no"')],
  ])('is none where %s', (_, checkText) => expect(limitsIn(checkText)).toEqual([]));
});

describe("the content's value", () => {
  it.each([
    ['by its name', CIPHERS, { values: { approved_ciphers: 'a-1,c-3,b-2' } }, { approved_ciphers: 'a-1,b-2' }],
    [
      'by its fix',
      IDLE,
      { values: { var_wait: '900' }, fix: { script: 'echo "Idle $var_wait"' } },
      { var_wait: '600' },
    ],
    ['unless the manual allows it', IDLE, { values: { var_idle: '300', var_other: '900' } }, {}],
  ])("gives way to the manual's, %s", (_, checkText, more, corrections) => {
    expect(Object.fromEntries(valuesOf(checkText).corrections([ruleOf('A', more)]))).toEqual(corrections);
  });

  it.each([
    ['in its pattern', { checks: reading('^Ciphers a-1,c-3$') }, 'Use content'],
    [
      'in its state',
      { checks: reading(String.raw`^Ciphers\s+(\S+)$`, '<subexpression>a-1,c-3</subexpression>') },
      'Use content',
    ],
    ['by a tailoring', { values: { approved_ciphers: 'a-1,c-3' } }, 'Take approved_ciphers out of the tailoring'],
    ['in the second content', { counterparts: [ruleOf('A', { checks: reading('^Ciphers a-1,c-3$') })] }, 'outdated'],
  ])('makes the rule wait where it is fixed %s', (_, more, wake) => {
    const obstacle = valuesOf(CIPHERS).conflict(ruleOf('A', more));
    expect(obstacle?.reason).toMatch(/"a-1,c-3".*A says: If "Ciphers"/);
    expect(obstacle?.wake).toContain(wake);
  });

  it.each(['^Ciphers a-1,b-2$', String.raw`^Ciphers\s+\S+$`])('is no conflict in %s', (pattern) => {
    expect(valuesOf(CIPHERS).conflict(ruleOf('A', { checks: reading(pattern) }))).toBeUndefined();
  });
});

describe("the scanner's pass", () => {
  function judged(checkText: string, line: string) {
    const rule = ruleOf('A', { checks: reading(String.raw`^Idle (\d+)$`, atMost(900)) });
    const view = viewWith({ texts: { [PATH]: `${line}\n` } });
    const item = { filepath: PATH, text: line, subexpression: line.slice(5) };
    const scan = {
      verdicts: new Map([['A', 'pass' as const]]),
      oval: results('true', { t: 'true' }, { 't.o': [item] }),
    };
    return judge(rule, scan, view, undefined, (tests, demand) =>
      valuesOf(checkText).findings(rule, tests, view, demand),
    );
  }

  it("fails on a line that the manual calls a finding, with the manual's value as its cure", async () => {
    const { grade, notInEffect } = await judged(IDLE, 'Idle 900');
    expect(grade).toMatchObject({ verdict: 'fail', unmet: [expect.stringContaining('"600" or less')] });
    expect(notInEffect[0].cure).toEqual([{ step: 'set_line', path: PATH, replace: 'Idle 900', line: 'Idle 600' }]);
  });

  it('stands, on the scanner alone, for a value that is stricter than the letter of the manual', async () => {
    const { grade } = await judged(text('Idle 600', '"Idle" is not set to "600"'), 'Idle 300');
    expect(grade).toMatchObject({ verdict: 'pass', proof: 'scanner' });
  });
});
