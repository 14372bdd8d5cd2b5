/** After a full scan, gathers the evidence for each rule of the manual STIG that the scanner has not settled. */
import type { Exhibit, Grade, Question } from '../../../../appliance/sdk.js';
import { clip } from '../../host/ssh/scripts.js';
import type { Redactor } from '../../secrets/redactor.js';
import type { Guest } from '../../host/ssh/types.js';
import { type CheckStep, needsJudgement, stepsOf } from './check-text.js';
import { asksRunningSystem, confirms } from './confirm.js';
import type { Coverage, Covered } from './coverage.js';
import { fingerprintsOf } from './fingerprint.js';
import { harmlessForm, whyNotReadOnly } from './read-only.js';

/** It runs as root already, so sudo would only be a wait, or ask for a terminal. */
const RUN = 'sudo() { "$@"; }; cd / && SYSTEMD_PAGER= eval "$1" 2>&1';
const SECONDS = 300;
const MOST_SHOWN = 4000;

interface Parts {
  guest: Guest;
  redactor: Redactor;
  coverage: Coverage;
}

interface Seen {
  shown: Omit<Exhibit, 'finding'>;
  /** Absent unless it ran to its end. */
  whole?: string;
}

async function look({ guest, redactor }: Parts, written: string, signal: AbortSignal): Promise<Seen> {
  const command = harmlessForm(written);
  const withheld = whyNotReadOnly(command);
  if (withheld) return { shown: { command: written, withheld } };
  const { stdout, stopped, truncated } = await guest.run({ script: RUN, args: [command], seconds: SECONDS }, signal);
  const output = redactor.text(stdout.toString());
  const ending = stopped === 'time' ? `\n[Stopped after ${SECONDS} s.]` : truncated ? '\n[It printed more.]' : '';
  return {
    shown: { command, output: clip(output, MOST_SHOWN) + ending },
    whole: stopped || truncated ? undefined : output,
  };
}

function whyUnsettled({ doubt, gap }: Covered, grades: Grade[]): string | undefined {
  const having = (...verdicts: Grade['verdict'][]): Grade | undefined =>
    grades.find(({ verdict }) => verdicts.includes(verdict));
  if (having('fail', 'pending')) return undefined;
  const undecided = having('not_checked', 'inconclusive');
  if (!undecided) return gap ?? (having('pass') && doubt);
  return (
    undecided.unmet.join('; ') || `The scanner ${having('pass') ? 'checks only a part of it' : 'has no check for it'}.`
  );
}

function questionOn({ requirement }: Covered, why: string, steps: [CheckStep, Seen][], scanned: boolean): Question {
  const { stigId: id, checkText: text } = requirement;
  const confirmed =
    steps.length > 0 &&
    !needsJudgement(text) &&
    steps.every(
      ([step, { whole }]) => whole !== undefined && confirms(step, whole) && (scanned || asksRunningSystem(step)),
    );
  const outputs = steps.map(([, { whole, shown }]) => whole ?? shown.output ?? '');
  const ran = steps.some(([, { shown }]) => !shown.withheld);
  return {
    ...{ id, why, text, confirmed },
    evidence: steps.map(([{ finding }, { shown }]) => ({ ...shown, finding })),
    ...(ran ? fingerprintsOf(outputs) : { fingerprint: '' }),
  };
}

/** Returns the grades with their questions, and a grade for each item that only the manual has. */
export async function withQuestions(parts: Parts, scanned: Grade[], signal: AbortSignal): Promise<Grade[]> {
  const { requirements, ownItems } = parts.coverage;
  const unchecked = ownItems.map(({ id }): Grade => ({
    item: id,
    verdict: 'not_checked',
    unmet: [],
    basis: 'no scanner',
  }));
  const grades = new Map([...scanned, ...unchecked].map((grade) => [grade.item, grade]));
  const seen = new Map<string, Seen>();
  for (const covered of requirements) {
    const own = covered.items.flatMap((id) => grades.get(id) ?? []);
    const why = whyUnsettled(covered, own);
    if (!why) continue;
    const steps: [CheckStep, Seen][] = [];
    for (const step of stepsOf(covered.requirement.checkText)) {
      const one = seen.get(step.command) ?? (await look(parts, step.command, signal));
      seen.set(step.command, one);
      steps.push([step, one]);
    }
    const question = questionOn(
      covered,
      why,
      steps,
      own.some(({ verdict }) => verdict === 'pass'),
    );
    // The others would only repeat it in the journal.
    const [first] = own;
    if (first) grades.set(first.item, { ...first, questions: [...(first.questions ?? []), question] });
  }
  return [...grades.values()];
}
