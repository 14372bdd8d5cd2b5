import type { Grade } from '../../../appliance/sdk.js';
import { proseOf } from '../fix/rule-text.js';
import type { Exception } from '../fix/rules/exceptions.js';
import type { Results, Rule } from '../scap/content/types.js';
import { explain } from '../scap/oval/explain.js';
import { rehearse } from '../scap/oval/rehearse.js';
import type { TestView, World } from '../scap/oval/types.js';
import { type Demand, type Gap, type View, NoAnswer, linesIn } from '../subsystems/evidence.js';
import { words } from '../subsystems/lines.js';
import type { Subsystem } from '../subsystems/subsystem.js';
import { type Effect, probeEffect } from '../subsystems/effect.js';
import { missingPrograms } from './check-script.js';

export interface Judgement {
  grade: Grade;
  /** Where the scanner passes the rule and a probe does not. */
  notInEffect: Gap[];
  /** Every unmet test reads the running kernel, which only a reboot may bring in line with the files. */
  onlyRuntime: boolean;
  /** The subsystems whose probes had a say. A change to what they own can spoil the grade. */
  probedBy?: Subsystem[];
}

const SCANNER_ONLY = 'the scanner only';

function readsRunningKernel(test: TestView, { files }: View): boolean {
  const paths = test.objects.flatMap(({ entities }) => entities.flatMap((entity) => entity.values));
  // No reboot brings a file system that /etc/fstab does not name.
  if (test.type === 'partition') {
    const points = linesIn(files, /^\/etc\/fstab$/).map(({ line }) => words(line)[1] ?? '');
    return test.states.length > 0 || paths.some((path) => points.includes(path));
  }
  return test.type === 'sysctl' || paths.some((path) => /^\/(?:proc|sys)\//.test(path));
}

function plain(rule: Rule, verdict: Grade['verdict'], unmet: string[] = []): Judgement {
  const grade: Grade = { item: rule.id, verdict, unmet, basis: SCANNER_ONLY, proof: 'scanner' };
  return { grade, notInEffect: [], onlyRuntime: false };
}

export const inconclusive = (rule: Rule, why: string): Judgement => plain(rule, 'inconclusive', [why]);
export const notChecked = (rule: Rule, why: string): Judgement => plain(rule, 'not_checked', [why]);

/** What is wrong with a pass, beside whether it is in effect. Finding nothing proves nothing. */
export type Objections = (tests: TestView[], demand: Demand) => Gap[] | Promise<Gap[]>;

/** The scanner's verdict on one rule, and for a pass, the word of the probes and trials. */
export async function judge(
  rule: Rule,
  results: Results,
  view: View,
  exception?: Exception,
  objections?: Objections,
): Promise<Judgement> {
  const result = results.verdicts.get(rule.id);
  if (result === 'notapplicable') return plain(rule, 'not_applicable');
  if (result === 'notchecked') return plain(rule, 'not_checked');
  if (result === 'informational')
    return notChecked(rule, ['The profile leaves it to a person.', ...(rule.warnings ?? [])].join(' '));
  if (result !== 'pass' && result !== 'fail') return inconclusive(rule, `the scanner says "${result ?? 'nothing'}"`);

  const findings = rule.checks.map((check) => explain(check, results.oval));
  const tests = findings.flatMap((finding) => finding.tests);
  const foresee = (world: World): string[] => rule.checks.map((check) => rehearse(check, results.oval, world).result);
  const rest = result === 'fail' ? exception?.without(tests, view.files) : undefined;
  const failsOnWaivedPart = rest !== undefined && foresee(rest).every((one) => one === 'pass');
  if (result === 'fail' && !failsOnWaivedPart) {
    const unmet = findings.flatMap((finding) => finding.unmet);
    const open = tests.filter((test) => test.unmet && !test.escape);
    const onlyRuntime = open.length > 0 && open.every((test) => readsRunningKernel(test, view));
    return {
      ...plain(rule, 'fail', unmet.length > 0 ? unmet : ['the scanner fails it and names no test']),
      onlyRuntime,
    };
  }

  const wouldFail = (world: World): boolean =>
    foresee({ ...world, files: { ...world.files, ...rest?.files } }).includes('fail');
  try {
    const missing = rule.checkScript ? await missingPrograms(rule.checkScript, view) : [];
    if (missing.length > 0)
      return notChecked(rule, `Its check is a script that runs ${missing.join(' and ')}, which the guest lacks.`);
    const demand = { prose: proseOf(rule), wouldFail };
    const effect = await probeEffect(tests, view, demand);
    const objected = (await objections?.(tests, demand)) ?? [];
    const found = [...objected, ...effect.gaps];
    const gaps = found.filter((gap) => !exception?.covers(gap));
    const judgement = byEffect(rule, { ...effect, gaps }, objected);
    if (exception && (failsOnWaivedPart || gaps.length < found.length)) judgement.grade.exceptions = exception.words;
    return judgement;
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return inconclusive(rule, `passes the scanner, but whether it is in effect is unknown: ${error.message}`);
  }
}

function byEffect(rule: Rule, { asked, tried, gaps, subsystems }: Effect, objected: Gap[]): Judgement {
  const inWords = (gap: Gap): string =>
    `passes the scanner, but ${objected.includes(gap) ? '' : 'is not in effect: '}${gap.text}`;
  const grade: Grade = {
    item: rule.id,
    verdict: gaps.length === 0 ? 'pass' : gaps.every((gap) => gap.untilReboot) ? 'pending' : 'fail',
    unmet: [...new Set(gaps.map(inWords))],
    basis: asked.length > 0 ? `the scanner and ${[...new Set(asked)].join(', ')}` : SCANNER_ONLY,
    proof: tried ? 'behaviour' : asked.length > 0 ? 'setting' : 'scanner',
    ...(gaps.length > 0 && gaps.every(({ cure }) => cure?.length) && { explained: true }),
  };
  return { grade, notInEffect: gaps, probedBy: subsystems, onlyRuntime: false };
}
