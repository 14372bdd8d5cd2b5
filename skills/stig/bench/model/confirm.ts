/** Tries plans on the guest, many at a time, and credits none with what a batch-mate did. */
import {
  type Applied,
  type Check,
  type Grade,
  type Workspace,
  Outage,
  Refusal,
  count,
  describe,
  describeChecks,
  failing,
  note,
} from '../../../../appliance/sdk.js';
import { changeOf } from '../../subsystems/steps.js';
import { PREPARED } from './prepare.js';
import type { Proposal, Verdict } from './trial.js';

export interface Court {
  workspace: Pick<Workspace, 'executor' | 'evaluator' | 'checkpoint' | 'revert'>;
  /** The plans that have no verdict yet. A process that drafts at the same time may add to them. */
  waiting: () => Proposal[];
  /** Whether the rule's check reads any of these resources. */
  reads: (item: string, resources: string[]) => boolean;
  record: (proposal: Proposal, verdict: Verdict) => void;
  signal: AbortSignal;
}

type Result = { applied: Applied[]; grades: Grade[] } | { harm: string };

/** One plan for each rule. Those that rehearsal could not judge come last and apart, since most of them fail. */
function nextBatch(waiting: Proposal[]): Proposal[] {
  const sure = waiting.filter(({ rehearsed }) => rehearsed);
  const alike = sure.length > 0 ? sure : waiting;
  return alike.filter((proposal) => alike.find(({ item }) => item === proposal.item) === proposal);
}

const complaints = (checks: Check[]): string => describeChecks(failing(checks));

async function tryOut(batch: Proposal[], { workspace: { executor, evaluator }, signal }: Court): Promise<Result> {
  const items = batch.map(({ item }) => item);
  const tasks = batch.map(({ item, steps }) => ({ item, change: changeOf(steps) }));
  const applied = await executor.apply(tasks, signal);
  if (applied.some(({ status }) => status === 'stopped')) return { harm: 'It hung or flooded its output' };
  for (let restarted = false; ; restarted = true) {
    const sick = complaints(await evaluator.health(signal));
    if (sick) return { harm: `It failed a health check: ${sick}` };
    const { grades } = await evaluator.grade(items, [], signal);
    if (restarted || !evaluator.restart || grades.every(({ verdict }) => verdict !== 'pending')) {
      return { applied, grades };
    }
    const down = complaints([await evaluator.restart(signal)]);
    if (down) return { harm: `It failed a reboot: ${down}` };
  }
}

/** Records what the result proves, and returns the batches that must settle the rest. */
function settle(batch: Proposal[], result: Result, { reads, record }: Court): Proposal[][] {
  if ('harm' in result) {
    const half = Math.ceil(batch.length / 2);
    if (batch.length > 1) return [batch.slice(0, half), batch.slice(half)];
    for (const only of batch) record(only, { fixed: false, reason: result.harm, output: '' });
    return [];
  }
  return batch.flatMap((proposal, at) => {
    const grade = result.grades.find(({ item }) => item === proposal.item);
    const fixed = grade?.verdict === 'pass';
    const bears = result.applied.map(({ resources }) => reads(proposal.item, resources));
    const crowded = bears.some((bearing, other) => bearing && other !== at);
    const ownDoing = fixed ? proposal.rehearsed && bears[at] : !bears[at];
    const undecided = !grade || grade.verdict === 'inconclusive';
    if ((crowded && !ownDoing) || (undecided && batch.length > 1)) return [[proposal]];
    const reason = fixed ? '' : `Applied, but still: ${grade ? describe(grade) : 'it has no grade'}`;
    record(proposal, { fixed, reason, output: result.applied[at]?.output.slice(-1000) ?? '' });
    return [];
  });
}

async function requireAsSurveyed(items: string[], { workspace: { evaluator }, signal }: Court): Promise<void> {
  const sick = complaints(await evaluator.health(signal));
  if (sick) throw new Refusal(`The guest is unwell before any plan: ${sick}`, 'Mend it, or run `lab reset`.');
  const { grades } = await evaluator.grade(items, [], signal);
  const changed = grades.find(({ verdict }) => verdict !== 'fail');
  if (!changed) return;
  throw new Refusal(
    `${changed.item} failed when the benchmark began, and is now graded "${changed.verdict}" before any plan.`,
    'Put the guest back as it was, with `lab reset` for the lab, or begin anew with another --out.',
  );
}

/** `items` are all the rules for which a plan may come. */
export async function confirm(items: string[], court: Court): Promise<void> {
  const { workspace, signal } = court;
  await requireAsSurveyed(items, court);
  await workspace.checkpoint.save(PREPARED, signal);
  const unsettled: Proposal[][] = [];
  let changed = false;
  while (court.waiting().length > 0) {
    if (changed) await workspace.revert.restore(PREPARED, signal);
    const batch = unsettled.shift() ?? nextBatch(court.waiting());
    note(`Confirming ${batch.length} of ${count(court.waiting().length, 'plan')}.`);
    const result = await tryOut(batch, court).catch((error: unknown) => {
      if (error instanceof Outage && error.service === 'ssh') return { harm: `It cut the guest off: ${error.message}` };
      throw error;
    });
    changed = !('harm' in result);
    // Harm is the plan's fault only if the guest answers again without it.
    if (!changed) await workspace.revert.restore(PREPARED, signal);
    unsettled.push(...settle(batch, result, court));
  }
}
