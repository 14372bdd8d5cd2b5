import type { Grade } from '../../../appliance/skill.js';
import type { Results, Rule } from '../content/types.js';
import { probeEffect } from '../guards/effect/effect.js';
import type { View } from '../guards/effect/probe.js';
import { explain } from '../oval/explain.js';
import type { TestView } from '../oval/types.js';

export interface Judgement {
  grade: Grade;
  /** Where the scanner passes the rule and a probe does not. */
  notInEffect: string[];
  /** Every unmet test reads the running kernel, which only a reboot may bring in line with the files. */
  onlyRuntime: boolean;
}

const SCANNER_ONLY = 'the scanner only';

function readsRunningKernel(test: TestView): boolean {
  const paths = test.objects.flatMap(({ entities }) => entities.flatMap((entity) => entity.values));
  return test.type === 'sysctl' || test.type === 'partition' || paths.some((path) => /^\/(?:proc|sys)\//.test(path));
}

export function inconclusive(rule: Rule, why: string): Judgement {
  return {
    grade: { item: rule.id, verdict: 'inconclusive', unmet: [why], basis: SCANNER_ONLY },
    notInEffect: [],
    onlyRuntime: false,
  };
}

/** The scanner's verdict on one rule, and for a pass, the probes' word on whether it is in effect. */
export async function judge(rule: Rule, results: Results, view: View): Promise<Judgement> {
  const result = results.verdicts.get(rule.id);
  const plain = (verdict: Grade['verdict'], unmet: string[] = []): Judgement => ({
    grade: { item: rule.id, verdict, unmet, basis: SCANNER_ONLY },
    notInEffect: [],
    onlyRuntime: false,
  });
  if (result === 'notapplicable') return plain('not_applicable');
  if (result === 'notchecked' || result === 'informational') return plain('not_checked');
  if (result !== 'pass' && result !== 'fail') return inconclusive(rule, `the scanner says "${result ?? 'nothing'}"`);

  const findings = rule.checks.map((check) => explain(check, results.oval));
  const tests = findings.flatMap((finding) => finding.tests);
  if (result === 'fail') {
    const unmet = findings.flatMap((finding) => finding.unmet);
    const open = tests.filter((test) => test.unmet && !test.escape);
    const onlyRuntime = open.length > 0 && open.every(readsRunningKernel);
    return { ...plain('fail', unmet.length > 0 ? unmet : ['the scanner fails it and names no test']), onlyRuntime };
  }
  const { asked, gaps } = await probeEffect(tests, view);
  const unmet = gaps.map(({ text }) => `passes the scanner, but is not in effect: ${text}`);
  const verdict = gaps.length === 0 ? 'pass' : gaps.every((gap) => gap.untilReboot) ? 'pending' : 'fail';
  const basis = asked.length > 0 ? `the scanner and ${asked.join(', ')}` : SCANNER_ONLY;
  return {
    grade: { item: rule.id, verdict, unmet, basis },
    notInEffect: gaps.map(({ text }) => text),
    onlyRuntime: false,
  };
}
