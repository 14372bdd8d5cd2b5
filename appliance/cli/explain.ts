import type { Command } from 'commander';
import type { ModelCall } from '../journal/events.js';
import type { Attempt, ItemRecord, Proof, State } from '../journal/state.js';
import type { Check, Grade } from '../skill.js';
import { type Reporting, itemsNamed, reporting } from './flags.js';
import type { Host } from './host.js';
import { indent, report } from './output.js';
import { clockTime } from './words.js';

const TIERS = {
  none: 'not needed, since it had touched nothing',
  undo: 'by undoing the change',
  take_back: 'by taking it out from under the changes that were kept',
  checkpoint: 'by restoring the checkpoint (snapshot)',
};

/** Foreign text is indented under its label, so that it cannot pass for a line of the story. */
function field(label: string, text: string | undefined): string[] {
  if (!text?.trim()) return [];
  return [text.trim().includes('\n') ? `${label}:\n${indent(text, '  | ')}` : `${label}: ${text.trim()}`];
}

function section(title: string, fields: string[][]): string {
  return `${title}\n${indent(fields.flat().join('\n'))}`.trimEnd();
}

function gradeText(grade: Grade | undefined): string | undefined {
  return grade && [`${grade.verdict.replace('_', ' ')}, by ${grade.basis}`, ...grade.unmet].join('\n');
}

function checksText(checks: Check[]): string {
  return checks.map(({ name, status, detail }) => `${status}: ${name}${detail && ` (${detail})`}`).join('\n');
}

function callText({ role, model, request, completion }: ModelCall): string {
  const tokens = `${completion.promptTokens} + ${completion.completionTokens} tokens`;
  return section(`The ${role}: ${model.name}, seed ${request.seed}, temperature ${request.temperature}, ${tokens}`, [
    field('Instructions', request.system),
    field('Prompt', request.prompt),
    field(completion.stop === 'done' ? 'Reply' : `Reply (cut off: ${completion.stop})`, completion.text),
  ]);
}

function attemptText(attempt: Attempt, prompts: boolean): string {
  const { applied, failure, batch } = attempt;
  const title = `Attempt ${attempt.attempt}, ${attempt.origin}: ${attempt.outcome} (run ${attempt.run}, ${clockTime(attempt.at)})`;
  const effects = applied?.effects.map(({ resource, summary, diff }) =>
    `${resource}: ${summary}\n${diff ?? ''}`.trimEnd(),
  );
  return section(title, [
    prompts ? attempt.calls.map(callText) : [],
    field('Change', attempt.change.text),
    field('Approved by', attempt.approvedBy),
    field('Applied', applied && `${applied.status}${batch.length > 1 ? `, in a batch of ${batch.length}` : ''}`),
    field('Output', applied?.output),
    field('Effects', effects?.join('\n')),
    field('Grade', gradeText(attempt.grade)),
    field('Guards', checksText(attempt.checks)),
    field(`Failed (${failure?.triage.replace('_', ' ')})`, failure?.reason),
    field('It broke', failure?.victims?.join(', ')),
    field('Diagnostics', failure?.diagnostics),
    field('Reverted', attempt.reverted && TIERS[attempt.reverted]),
    field('Note', attempt.note),
    field("Lesson, in the model's words", attempt.lesson),
  ]);
}

function proofText({ at, restart, checks }: Proof, grade: Grade): string {
  return section(`Proof (${clockTime(at)})`, [
    field('Grade', gradeText(grade)),
    field('Guards', checksText(restart ? [restart, ...checks] : checks)),
  ]);
}

function storyText(record: ItemRecord, state: State, prompts: boolean): string {
  const { item, attempts, refusals, budget } = record;
  const blocker = state.blockers.get(record.blocker ?? '');
  const drafting = new Set(attempts.flatMap(({ calls }) => calls));
  return [
    section(`${item.name}: ${item.title}`, [
      field('Severity', item.severity),
      Object.entries(item.facts).flatMap(([label, values]) => field(label, values.join(', '))),
      field(
        'State',
        [record.state ?? record.grade.verdict.replace('_', ' '), record.origin].filter(Boolean).join(', origin '),
      ),
      field('Reason', record.reason),
      field('Owner', blocker?.owner),
      field('Wakes', blocker?.wake),
      field('Why it failed', record.found?.unmet.join('\n')),
      record.harmedBy.flatMap((other) => field('Harmed by', `attempt ${other.attempt} on ${other.item}`)),
    ]),
    ...attempts.map((attempt) => attemptText(attempt, prompts)),
    ...refusals.map(({ refused, reason, reply }) =>
      section(`A plan that never ran (${refused})`, [field('Reason', reason), field('Plan', reply)]),
    ),
    ...field(`The architect's advice (${budget.advice?.advice})`, budget.advice?.text),
    ...(prompts ? record.calls.filter((call) => !drafting.has(call)).map(callText) : []),
    ...(record.proof ? [proofText(record.proof, record.grade)] : []),
  ].join('\n\n');
}

function storyJson(record: ItemRecord, state: State): object {
  const { owner, wake } = state.blockers.get(record.blocker ?? '') ?? {};
  // A proof holds a survey of every item, and this story needs only its own grade.
  const proof = record.proof && { ...record.proof, survey: undefined };
  const { item, reason, found, grade, refusals, calls } = record;
  const attempts = record.attempts.map((attempt) => ({ ...attempt, proof: undefined }));
  const standing = { state: record.state ?? null, origin: record.origin ?? null, reason, owner, wake };
  return { ...item, ...standing, found, grade, attempts, refusals, calls, proof };
}

export function registerExplain(program: Command, host: Host): void {
  reporting(program, 'explain <rule>', 'tell the story of an item: why it failed, each attempt, and the proof')
    .option('--no-prompts', "leave out the model's prompts and replies")
    .action(async (name: string, options: Reporting & { prompts: boolean }) => {
      const state = await (await host.target()).readState();
      const records = itemsNamed(state, name);
      report(options, { items: records.map((record) => storyJson(record, state)) }, () =>
        records.map((record) => storyText(record, state, options.prompts)).join('\n\n\n'),
      );
    });
}
