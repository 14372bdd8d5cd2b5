/** The story of one item, for the terminal, the pages and the checklists to lay out each in its own way. */
import type { ModelCall } from '../model/model.js';
import type { Triage } from '../journal/events.js';
import type { Attempt, ItemRecord, Proof, State } from '../journal/state.js';
import type { Field, Section } from '../pages/views.js';
import type { Check, Effect, Grade } from '../skill.js';
import { contrary, groundOf } from '../standing/items.js';
import type { RuleStanding } from '../standing/standing.js';
import { RULE_STATUSES, answerText, evidenceText, unusedAnswerText } from '../standing/words.js';
import { qualifiers } from '../journal/strength.js';

export type { Field, Section };

type Time = (at: number) => string;

const TIERS = {
  none: 'not needed, since it had touched nothing',
  undo: 'by undoing the change',
  take_back: 'by taking it out from under the changes that were kept',
  checkpoint: 'by restoring the checkpoint (snapshot)',
  unwound: 'by undoing all that was changed since the checkpoint, with nothing rewound',
};

/** An auditor reads these, in the report and in the checklists. */
const CAUSES: Record<Triage, string> = {
  health_failure: 'it did harm',
  evaluator_gap: 'it ran, and the check still fails',
  clean_failure: 'it could not be applied',
  stopped: 'it had to be stopped',
  inconclusive: 'the check gave no verdict',
  not_applicable: 'it made the check not apply',
  regression: 'it made another check fail',
  failed_proof: 'it did not last',
};

const FALSE_NEGATIVE = 'The change reported an error. It was kept, since the item passed and the target was healthy.';

function field(
  label: string,
  text: string | undefined,
  form: 'prose' | 'code' | 'words' | 'reference' = 'prose',
): Field[] {
  return text?.trim() ? [{ label, text, form }] : [];
}

function basisText(grade: Grade): string {
  return [grade.basis, ...qualifiers(grade)].join('\n');
}

function gradeText(grade: Grade | undefined): string | undefined {
  return grade && [`${grade.verdict.replace('_', ' ')}, by ${basisText(grade)}`, ...grade.unmet].join('\n');
}

function guards(checks: Check[]): Field[] {
  const lines = checks.map(({ name, status, detail }) => `${status}: ${name}${detail && ` (${detail})`}`);
  return checks.length > 0 ? [{ label: 'Guards', text: lines.join('\n'), form: 'checks', checks }] : [];
}

function effectsField(effects: Effect[] = []): Field[] {
  const lines = effects.map(({ resource, summary, diff }) => `${resource}: ${summary}\n${diff ?? ''}`.trimEnd());
  return effects.length > 0 ? [{ label: 'Effects', text: lines.join('\n'), form: 'effects', effects }] : [];
}

function listField(label: string, items: string[] = []): Field[] {
  return items.length > 0 ? [{ label, text: items.join('\n'), form: 'list', items }] : [];
}

function callSection({ role, model, request, completion }: ModelCall): Section {
  const tokens = `${completion.promptTokens} + ${completion.completionTokens} tokens`;
  const limits = `at most ${request.maxTokens} tokens in a context of ${model.contextTokens}`;
  return {
    kind: 'call',
    title: `The ${role}: ${model.name}, seed ${request.seed}, temperature ${request.temperature}, ${tokens}`,
    fields: [
      ...field('Weights', model.digest ? `SHA-256 ${model.digest}` : 'the back end does not tell their digest'),
      ...field('Settings', `${model.device}; ${limits}`),
      ...field('Instructions', request.system, 'code'),
      ...field('Prompt', request.prompt, 'code'),
      ...field('Thought', completion.thought, 'words'),
      ...field(completion.stop === 'done' ? 'Reply' : `Reply (cut off: ${completion.stop})`, completion.text, 'words'),
    ],
  };
}

function attemptSection(attempt: Attempt, time: Time): Section {
  const { applied, failure, batch, origin, outcome, run, at } = attempt;
  return {
    kind: 'attempt',
    title: `Attempt ${attempt.attempt}, ${origin}: ${outcome} (run ${run}, ${time(at)})`,
    attempt: { attempt: attempt.attempt, origin, outcome, run, at },
    calls: attempt.calls.map(callSection),
    fields: [
      ...field('Change', attempt.change.text, 'code'),
      ...field('Approved by', attempt.approvedBy),
      ...field('Applied', applied && `${applied.status}${batch.length > 1 ? `, in a batch of ${batch.length}` : ''}`),
      // A progress meter ends its lines with a bare carriage return.
      ...field('Output', applied?.output.replace(/\r+\n?/g, '\n'), 'code'),
      ...effectsField(applied?.effects),
      ...field('Grade', gradeText(attempt.grade)),
      ...guards(attempt.checks),
      ...(failure ? field(`Failed (${CAUSES[failure.triage]})`, failure.reason) : []),
      ...field('False negative', attempt.triage === 'false_negative' ? FALSE_NEGATIVE : undefined),
      ...field('It broke', failure?.victims?.join(', ')),
      ...field('Diagnostics', failure?.diagnostics, 'code'),
      ...field('Reverted', attempt.reverted && TIERS[attempt.reverted]),
      ...field('Note', attempt.note),
      ...field('Lesson', attempt.lesson, 'words'),
    ],
  };
}

export function proofChecks({ restart, checks }: Proof): Check[] {
  return restart ? [restart, ...checks] : checks;
}

function proofSection(proof: Proof, grade: Grade, time: Time): Section {
  const fields = [...field('Grade', gradeText(grade)), ...guards(proofChecks(proof))];
  return { kind: 'proof', title: `Proof (${time(proof.at)})`, fields };
}

function stateText({ state, grade, origin }: ItemRecord, rules: RuleStanding[]): string {
  const own = [state ?? grade.verdict.replace('_', ' '), origin].filter(Boolean).join(', origin ');
  const against = grade.verdict === 'pass' && (!state || state === 'FIXED') ? contrary(rules) : undefined;
  if (!against) return own;
  return `${groundOf(against)}\nThis check passes${origin ? ` since a change, origin ${origin}` : ''}.`;
}

function itemSection(record: ItemRecord, state: State, rules: RuleStanding[]): Section {
  const { item, grade } = record;
  const blocker = state.blockers.get(record.blocker ?? '');
  return {
    kind: 'item',
    title: `${item.name}: ${item.title}`,
    fields: [
      ...field('Id', item.id === item.name ? undefined : item.id, 'reference'),
      ...field('Severity', item.severity, 'reference'),
      ...Object.entries(item.facts).flatMap(([label, values]) => field(label, values.join(', '), 'reference')),
      ...field('State', stateText(record, rules)),
      ...rules.flatMap((rule) => field('Answer', unusedAnswerText(rule))),
      ...field('Graded by', record.state ? undefined : basisText(grade)),
      ...field('Reason', record.reason === record.found?.unmet.join('; ') ? undefined : record.reason),
      ...field('Waived in part', record.state && grade.exceptions?.join('\n')),
      ...field('Owner', blocker?.owner),
      ...field('Wakes', blocker?.wake),
      ...listField('Why it failed', record.found?.unmet),
      ...field('Earlier attempts', record.forgotten && `${record.forgotten.attempts} more, which \`report\` shows`),
      ...record.harmedBy.flatMap((other) => field('Harmed by', `attempt ${other.attempt} on ${other.item}`)),
    ],
  };
}

export function questionSection(rule: RuleStanding): Section {
  const { id, status, question, answer, duty } = rule;
  return {
    kind: 'item',
    title: `${id}: ${RULE_STATUSES[status]}`,
    fields: [
      ...field(question?.confirmed ? 'Why it was checked again' : 'Why it needs a person', question?.why),
      ...field('Answer', answer && answerText(answer)),
      ...field('Owner', duty?.owner),
      ...field('Evidence', evidenceText(rule), 'code'),
      ...field('How to check it', question?.text, 'code'),
    ],
  };
}

/** `rules` are the item's, from `rulesByItem`. */
export function postMortem(record: ItemRecord, state: State, time: Time, rules: RuleStanding[] = []): Section[] {
  const { attempts, refusals, proof } = record;
  const { advice } = record.budget;
  const drafting = new Set(attempts.flatMap(({ calls }) => calls));
  const adviceFields = field('Advice', advice?.text, 'words');
  return [
    itemSection(record, state, rules),
    ...attempts.map((attempt) => attemptSection(attempt, time)),
    ...refusals.map(({ refused, reason, reply }): Section => {
      const fields = [...field('Reason', reason), ...field('Plan', reply, 'words')];
      return { kind: 'refusal', title: `A plan that never ran (${refused})`, fields };
    }),
    ...(advice
      ? [{ kind: 'advice' as const, title: `The architect's advice (${advice.advice})`, fields: adviceFields }]
      : []),
    ...record.calls.filter((call) => !drafting.has(call)).map(callSection),
    ...(proof ? [proofSection(proof, record.grade, time)] : []),
  ];
}
