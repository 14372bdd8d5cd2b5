import { describe, expect, it } from 'vitest';
import { Applicability } from '../../../../skills/stig/grading/applicability.js';
import { Coverage } from '../../../../skills/stig/reports/manual/coverage.js';
import { manualOf } from '../reports/manual/written.js';
import { oneTest, ruleOf } from '../fix/rules/rule.js';

const installed = (name: string) => oneTest('dpkginfo', `<name>${name}</name>`);
const mounted = (path: string) => oneTest('partition', `<mount_point>${path}</mount_point>`);
const UEFI = oneTest('file', '<filepath>/sys/firmware/efi</filepath>');
const STRICT = 'If it is not active, this is a finding.';
const exempt = (when: string) => `Note: If ${when}, this requirement is Not Applicable.\n${STRICT}`;

/** The tailoring has left out the rules that require these. */
const leftOut = () =>
  [installed('ufw'), installed('chrony'), installed('postfix'), mounted('/tmp')].map((one, at) =>
    ruleOf(`required-${at}`, { checks: [one] }),
  );

function regraded(condition, text?: string, siblings: string[] = []) {
  const rules = [
    ruleOf('A', { conditions: [condition] }),
    ...siblings.map((_, at) => ruleOf(`${at}`, { stigIds: ['A'] })),
  ];
  const coverage = text === undefined ? undefined : new Coverage(manualOf({ A: text }), rules, []);
  const grades = ['not_applicable', ...siblings].map((verdict, at) => ({ item: rules[at].id, verdict, unmet: [] }));
  return new Applicability({ rules, leftOut }, coverage).regrade(rules, grades as never, { value: () => undefined })[0];
}

describe('a rule that the scanner passes over', () => {
  it.each([
    ['a required package', 'fail', installed('ufw'), STRICT],
    ['a required file system', 'fail', mounted('/tmp'), STRICT],
    ['a package that nothing requires', 'not_checked', installed('tcsh'), STRICT],
    [
      'a package, where the exemption is for something else',
      'not_checked',
      installed('chrony'),
      exempt('it has no network'),
    ],
    ['a kind of machine that the manual does not exempt', 'not_checked', UEFI, STRICT],
    ['a required package, with no manual to ask', 'not_checked', installed('ufw'), undefined],
    ['an optional package, with no manual to ask', 'not_applicable', installed('gdm3'), undefined],
    ['a package that the manual excuses', 'not_applicable', installed('postfix'), exempt('Postfix is not installed')],
    ['a desktop', 'not_applicable', installed('gdm3'), exempt('no graphical user interface is installed')],
    ['a kind of machine that the manual exempts', 'not_applicable', mounted('/boot/efi'), exempt('it uses BIOS')],
  ])('for want of %s is %s', (_, verdict, condition, text) => {
    expect(regraded(condition, text).verdict).toBe(verdict);
  });

  it('names what is lacking', () => {
    expect(regraded(installed('ufw'), STRICT).unmet.join()).toContain('lacks the package ufw');
  });

  it.each([
    ['ufw', undefined],
    ['gufw', 'the package ufw'],
  ])('waits for what it lacks, unless it installs that itself: %s', (name, awaited) => {
    const rules = [ruleOf('A', { conditions: [installed('ufw')], checks: [installed(name)] })];
    const applicability = new Applicability({ rules, leftOut }, new Coverage(manualOf({ A: STRICT }), rules, []));
    expect(applicability.awaited(rules[0], { value: () => undefined })).toBe(awaited);
  });

  it('leaves the requirement to its other rule, where that applies', () => {
    expect(regraded(UEFI, STRICT, ['pass']).verdict).toBe('not_applicable');
    expect(regraded(UEFI, STRICT, ['not_applicable']).verdict).toBe('not_checked');
  });
});
