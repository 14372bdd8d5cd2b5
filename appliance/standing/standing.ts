/** How the target stands now, apart from what any run did. The command line, the dashboard and the reports all show this. */
import { strengthOf } from '../journal/strength.js';
import type { ItemState, State } from '../journal/state.js';
import { CATEGORIES } from '../journal/views.js';
import { byModel } from '../loop/blockers.js';
import { type ProofStrength, type Question, type Requirement, type Severity, SEVERITIES } from '../skill.js';
import type { Verdict } from '../skill.js';
import { dayOf } from '../support/clock.js';
import { groupBy } from '../support/group.js';
import { type Answer, type AnsweredStatus, keyOf, prevailing, whyWoken } from '../journal/answer.js';
import { type Duty, type Graded, dutyFor, gradedBy, isFinding, isFixed } from './grades.js';

export type RuleStatus = AnsweredStatus | 'not_reviewed';

export interface RuleStanding extends Requirement {
  cat: 1 | 2 | 3 | null;
  status: RuleStatus;
  items: { id: string; name: string; verdict: Verdict; state: ItemState | null; basis: string; unmet: string[] }[];
  /** It passes, and a fix is why. */
  fixed: boolean;
  /** The weakest proof among its passing items. Of a rule that does not pass, among those that a fix made pass. */
  proof: ProofStrength | null;
  /** A model wrote one of its fixes, or a change of the batch whose side effect fixed it. */
  byModel: boolean;
  /** Of a rule that is open or not reviewed. */
  duty?: Duty;
  question?: Question;
  /** The latest that was given, and why it no longer holds, where it does not. */
  answer?: Answer & { woken?: string };
  /** One that has not expired and sets no status, since the scanner settles the rule. */
  unusedAnswer?: Answer;
}

export type Totals = Record<RuleStatus | 'fixed', number>;

export interface Summary {
  /** When the last full scan was made. */
  scannedAt: number | null;
  /** Whose severities these are. */
  ratedBy: string | null;
  totals: Totals;
  bySeverity: Record<Severity, Totals>;
}

export interface TargetStanding extends Summary {
  rules: RuleStanding[];
  /** The names of open items that count towards no requirement. */
  outside: string[];
}

const WEAKEST_FIRST: ProofStrength[] = ['scanner', 'setting', 'behaviour'];

function requirementsOf({ record: { item } }: Graded): Requirement[] {
  const { name, id, aliases, title, severity } = item;
  return item.requirements ?? [{ id: name, aliases: [...new Set([id, ...aliases])], title, severity }];
}

function questionOn({ id, title }: Requirement, own: Graded[], state: State): Question | undefined {
  const asked = own.flatMap(({ record, after }) => record.grade.questions ?? after.questions ?? []);
  const question = asked.find((one) => one.id === id);
  const undecided = own.find(({ after }) => after.verdict === 'not_checked' || after.verdict === 'inconclusive');
  if (!question) {
    const why = undecided?.after.unmet.join('; ') || 'No scanner checks it.';
    return undecided && { id, why, text: title, evidence: [], fingerprint: '' };
  }
  if (!question.confirmed || !undecided || !state.changedSinceSurvey) return question;
  return { ...question, confirmed: false, why: 'The target has changed since the scan that confirmed it.' };
}

function answerTo(question: Question, answers: Answer[], now: number): RuleStanding['answer'] {
  const answer = prevailing(answers, question, now);
  return answer && { ...answer, woken: whyWoken(answer, question, now) };
}

function dutyOf(rule: RuleStanding, finding: Graded | undefined, state: State): Duty | undefined {
  const { id, status, question, answer } = rule;
  if (finding) return dutyFor(finding, { state });
  if (status === 'open' && answer)
    return { owner: answer.author, reason: answer.comment, wake: `Fix it, and give \`answer ${id}\` again` };
  if (status !== 'not_reviewed') return undefined;
  const reason = answer ? `The answer of ${answer.author} ${answer.woken}.` : (question?.why ?? '');
  return { owner: 'operator', reason, wake: 'Read its evidence with `explain`, and give its status with `answer`' };
}

/** Of a rule in which the scanner finds nothing. */
function statusOf(question: Question | undefined, answer: RuleStanding['answer'], passes: boolean): RuleStatus {
  if (answer && !answer.woken) return answer.status;
  if (question) return question.confirmed && !answer ? 'not_a_finding' : 'not_reviewed';
  return passes ? 'not_a_finding' : 'not_applicable';
}

function ruleOf(requirement: Requirement, own: Graded[], state: State, answers: Answer[], now: number): RuleStanding {
  const finding = own.find(isFinding);
  const passing = own.filter(({ after }) => after.verdict === 'pass');
  const question = finding ? undefined : questionOn(requirement, own, state);
  const given = question && answerTo(question, answers, now);
  // A person outranks the commands that confirm a rule, and their finding does not close itself by lapsing.
  const answer = question?.confirmed && given?.woken && given.status !== 'open' ? undefined : given;
  const unusedAnswer = question
    ? undefined
    : prevailing(
        answers.filter(({ expires }) => expires >= dayOf(now)),
        undefined,
        now,
      );
  const status = finding ? 'open' : statusOf(question, answer, passing.length > 0);
  const fixes = own.filter(isFixed);
  const proofs = (status === 'not_a_finding' ? passing : fixes).map(({ after }) => strengthOf(after));
  const rule: RuleStanding = {
    ...requirement,
    ...{ status, question, answer, unusedAnswer, cat: CATEGORIES[requirement.severity] },
    items: own.map(({ record: { item, state: now = null }, after }) => ({
      id: item.id,
      name: item.name,
      verdict: after.verdict,
      basis: after.basis,
      unmet: after.unmet,
      state: now,
    })),
    fixed: status === 'not_a_finding' && fixes.length > 0,
    proof: WEAKEST_FIRST.find((proof) => proofs.includes(proof)) ?? null,
    byModel: fixes.some(({ record }) => (record.through ?? [record]).some(({ origin }) => origin && byModel(origin))),
  };
  return { ...rule, duty: dutyOf(rule, finding, state) };
}

function totalsOf(rules: Pick<RuleStanding, 'status' | 'fixed'>[]): Totals {
  const totals = { not_a_finding: 0, open: 0, not_applicable: 0, not_reviewed: 0, fixed: 0 };
  for (const { status, fixed } of rules) {
    totals[status]++;
    if (fixed) totals.fixed++;
  }
  return totals;
}

/** Every name by which a rule may be answered or looked up. */
export function namesOf({ id, aliases, items }: Requirement & { items: { id: string; name: string }[] }): string[] {
  return [id, ...aliases, ...items.flatMap((item) => [item.id, item.name])].map(keyOf);
}

export function standingOf(state: State, answers: Answer[], now: number): TargetStanding {
  const { survey } = state;
  const graded = gradedBy(survey, state);
  const requirements = new Map(graded.flatMap(requirementsOf).map((one) => [one.id, one]));
  const groups = groupBy(graded, (one) => requirementsOf(one).map(({ id }) => id));
  const byName = groupBy(answers, ({ rule }) => keyOf(rule));
  const rules = [...requirements.values()].map((requirement) => {
    const own = groups.get(requirement.id) ?? [];
    const names = namesOf({ ...requirement, items: own.map(({ record }) => record.item) });
    return ruleOf(
      requirement,
      own,
      state,
      [...new Set(names)].flatMap((name) => byName.get(name) ?? []),
      now,
    );
  });
  const bySeverity = SEVERITIES.map((level) => [level, totalsOf(rules.filter(({ severity }) => severity === level))]);
  const { severities, benchmark } = survey?.subject.facts ?? {};
  return {
    scannedAt: survey?.at ?? null,
    ratedBy: severities ?? benchmark ?? null,
    totals: totalsOf(rules),
    bySeverity: Object.fromEntries(bySeverity) as Summary['bySeverity'],
    rules,
    outside: graded
      .filter((one) => isFinding(one) && requirementsOf(one).length === 0)
      .map(({ record }) => record.item.name),
  };
}

export function summaryOf({ scannedAt, ratedBy, totals, bySeverity }: TargetStanding): Summary {
  return { scannedAt, ratedBy, totals, bySeverity };
}

/** The rules that go by this name. A content's rule may count towards several. */
export function rulesNamed({ rules }: TargetStanding, name: string): RuleStanding[] {
  return rules.filter((rule) => namesOf(rule).includes(keyOf(name.trim())));
}
