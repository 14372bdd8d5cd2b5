import { describe, expect, it } from 'vitest';
import { inspectContent } from '../../../../../skills/stig/scap/content/inspect.js';
import { findRule, loadContent, requireRule } from '../../../../../skills/stig/scap/content/load.js';
import { descendants, parseXml } from '../../../../../skills/stig/xml/parse.js';
import { manualOf, saved, STREAM, tailoringOf } from './files.js';

const file = saved(STREAM);
const content = await loadContent({ file, profile: 'STIG' });
const names = (rules) => rules.map((rule) => rule.shortId);

describe('a profile', () => {
  it('selects through extends, clusters and defaults', () => {
    expect(content.profile.id).toBe('xccdf_test_profile_stig');
    expect(names(content.rules)).toEqual(['age', 'first', 'second', 'screen']);
  });

  it('fills its values into prose, fix and check', () => {
    expect(content.rules[0]).toMatchObject({
      severity: 'high',
      description: 'Set PASS_MAX_DAYS to 60 days:\nchmod 0640 <file>',
      fix: { script: `days='60' && echo "&lt;$days>" &lt;!\n` },
      values: { days: '60' },
      checks: [{ definition: 'oval:test:def:1', variables: { 'oval:test:var:1': ['60'] } }],
    });
  });

  it('knows identifiers by their text', () => {
    expect(content.rules[0]).toMatchObject({
      stigIds: ['TEST-01-000010'],
      vulnIds: ['V-200010'],
      svIds: ['SV-200010r1_rule'],
      ccis: ['CCI-000199'],
      nist: ['IA-5(1)(d)'],
    });
  });

  it("gives a rule its groups' conditions, and not the benchmark's", () => {
    expect(content.rules.map((rule) => rule.conditions.map((check) => check.definition))).toEqual([
      [],
      [],
      [],
      ['oval:test:def:3'],
    ]);
  });

  it('withholds a fix whose value cannot be found', async () => {
    const { rules } = await loadContent({ file: saved(STREAM.replace('days" selector="60"', 'days" selector="61"')) });
    expect(rules[0].fix).toBeUndefined();
  });

  it('is refused when unknown, with those there are', async () => {
    await expect(loadContent({ file, profile: 'cis' })).rejects.toThrow(/no profile "cis"[^]*base: Base[^]*stig: STIG/);
  });

  it('is listed by inspect, with the count of all rules', async () => {
    expect((await inspectContent(file)).benchmarks).toMatchObject([
      {
        id: 'xccdf_test_benchmark_OS',
        rules: 5,
        profiles: [{ id: 'xccdf_test_profile_base' }, { id: 'xccdf_test_profile_stig' }],
      },
    ]);
  });
});

describe('a tailoring', () => {
  const tailored = (statements, profile?) => loadContent({ file, profile, tailoring: tailoringOf(statements) });

  it('may put a value on a line of its own', async () => {
    expect(String((await tailored('<set-value idref="days">\n  45\n</set-value>')).tailoring)).toContain(
      '>45</set-value>',
    );
  });

  it.each([
    ['<set-value idref="days">15 minutes</set-value>', /sets days to "15 minutes", which is not a number/],
    ['<set-value idref="days"/>', /sets days to "", which is not a number/],
    ['<Select idref="age" selected="false"/>', /element <Select>[^]*one of select,/],
  ])('is refused by name for %s', async (statement, message) => {
    await expect(tailored(statement)).rejects.toThrow(message);
  });

  it.each([undefined, 'stig', 'ours'])('applies when the profile is %s', async (profile) => {
    const result = await tailored(
      '<set-value idref="DAYS">30</set-value><select idref="desktop" selected="False"/>',
      profile,
    );
    expect(result.profile.id).toBe('xccdf_site_profile_ours');
    expect(names(result.rules)).toEqual(['age', 'first', 'second']);
    expect(result.rules[0].values).toEqual({ days: '30' });
    expect(String(result.tailoring)).toContain('<select idref="xccdf_test_group_desktop" selected="false">');
    expect(String(result.tailoring)).not.toContain('href');
  });

  it("gives way to the site's own value", async () => {
    const tailoring = tailoringOf('<set-value idref="days">30</set-value>');
    const result = await loadContent({ file, tailoring, values: () => '45' });
    expect(result.rules[0].values).toEqual({ days: '45' });
    expect(String(result.tailoring).match(/\d+(?=<\/set-value>)/g)).toEqual(['45']);
  });

  it('drops a rule whose requirement it deselects', async () => {
    expect(names((await tailored('<select idref="first" selected="false"/>')).rules)).toEqual(['age', 'screen']);
  });

  it('picks a check by its selector', async () => {
    const { rules } = await tailored('<refine-rule idref="first" selector="strict"/>');
    expect(rules[1].checks[0].definition).toBe('oval:test:def:3');
  });

  it.each([
    ['<select idref="xccdf_test_rule_scren" selected="false"/>', /rule_scren[^]*screen/],
    ['<select idref="age" selected="yes"/>', /selected="yes"/],
    ['<refine-value idref="days" selector="7"/>', /selector "7"[^]*one of 60/],
    ['<select idref="accounts" selected="0"/><select idref="screen" selected="0"/>', /selects no rule/],
  ])('is refused for %s', async (statements, message) => {
    await expect(tailored(statements)).rejects.toThrow(message);
  });

  it('is refused when it was written for other content', async () => {
    await expect(loadContent({ file, tailoring: tailoringOf('', 'id="a" extends="cis"') })).rejects.toThrow(
      /extends cis/,
    );
  });
});

describe('naming a rule', () => {
  it.each(['AGE', 'xccdf_test_rule_age', 'test-01-000010', 'v-200010', 'SV-200010', 'sv-200010r9', 'SV-200010r1_rule'])(
    'works by %s',
    (name) => {
      expect(names(findRule(content.rules, name))).toEqual(['age']);
    },
  );

  it('gives every rule of a STIG ID', () => {
    expect(names(requireRule(content.rules, 'TEST-01-000020'))).toEqual(['first', 'second']);
  });

  it('suggests near names', () => {
    expect(() => requireRule(content.rules, 'scren')).toThrow(/Did you mean screen/);
  });
});

describe('a slice', () => {
  const idsIn = (rule) =>
    descendants(parseXml(String(content.slice([`xccdf_test_rule_${rule}`])), 'slice'))
      .flatMap(({ attributes }) => attributes.id ?? [])
      .filter((id) => !id.startsWith('scap_'))
      .map((id) => id.replace(/^(xccdf_test_|oval:test:)/, ''));

  it('holds one rule, its value and the OVAL that it reaches', () => {
    expect(idsIn('age')).toEqual([
      'benchmark_OS',
      'value_days',
      'rule_age',
      'def:1',
      'tst:1',
      'obj:1',
      'ste:1',
      'var:1',
    ]);
  });

  it("keeps a group's platform with its OVAL", () => {
    expect(idsIn('screen')).toEqual([
      'benchmark_OS',
      'never',
      'group_desktop',
      'rule_screen',
      'def:2',
      'def:3',
      'tst:2',
      'obj:2',
    ]);
  });

  it('does not quietly omit a rule that the profile lacks', () => {
    expect(() => idsIn('extra')).toThrow(/does not select xccdf_test_rule_extra/);
  });
});

describe("DISA's benchmark", () => {
  const benchmark = (manual) =>
    saved(
      STREAM.replace(
        /<x:Benchmark[^]*<\/x:Benchmark>/,
        manual.replace('<Group', '<Profile id="MAC-1_Classified"/><Group'),
      ),
    );

  it('is named by STIG ID, with its escaped tags resolved', async () => {
    const { rules } = await loadContent({ file: benchmark(manualOf()) });
    expect(rules[0]).toMatchObject({
      shortId: 'TEST-01-000010',
      vulnIds: ['V-200010'],
      description: 'Why <user> matters.',
      fixText: 'Mend it.',
    });
  });

  it('takes fixes by STIG ID, each in its own subshell', async () => {
    const { rules } = await loadContent({ file: benchmark(manualOf()), fixesFrom: file });
    expect(rules.map((rule) => rule.fix !== undefined)).toEqual([true, true, false, false]);
    expect(rules[0].fix).toEqual(content.rules[0].fix);
    expect(rules[1].fix.script).toMatch(
      /\(\n:\npart=first; exit 3 # no line end\n+\)[^]*\(\n:\npart=second\n+\)[^]*exit "\$fix_status"/,
    );
  });

  it("refuses another product's fixes", async () => {
    const other = benchmark(manualOf().replaceAll('TEST-01', 'OTHER-01'));
    await expect(loadContent({ file: other, fixesFrom: file })).rejects.toThrow(/no fix script for any STIG ID/);
  });

  it('is not to be confused with the manual STIG', async () => {
    await expect(loadContent({ file: saved(manualOf()) })).rejects.toThrow(/manual STIG: it has no automated checks/);
  });
});
