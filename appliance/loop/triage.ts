/** Reads the results of a batch: who failed, why, and who may be charged. Nothing here reaches the target. */
import type { Event, Failure } from '../journal/events.js';
import { describe } from '../journal/fold/items.js';
import { nothingToFix, passes, recordOf } from '../journal/state.js';
import type { Attempt, State } from '../journal/state.js';
import type { Grade, Grading, Symptoms } from '../skill.js';
import type { Context } from './context.js';
import { idsOf, touchedBy } from './transaction.js';

/** The grade decides. A change that reports an error and passes has only made noise. */
export function succeeded({ applied, grade }: Attempt): boolean {
  return (applied?.status === 'ok' || applied?.status === 'error') && passes(grade?.verdict);
}

export function touchedAny(attempt: Attempt): boolean {
  return Boolean(attempt.applied?.resources.length);
}

function overlaps(attempt: Attempt, batch: Attempt[]): boolean {
  const others = new Set(touchedBy(batch.filter((mate) => mate !== attempt)));
  return touchedBy([attempt]).some((resource) => others.has(resource));
}

/** Items of one family can depend on each other without sharing a resource: one bad audit rule stops the others. */
function mayHaveSpoilt(state: State, mate: Attempt, loser: Attempt): boolean {
  const familyOf = ({ item }: Attempt): string => recordOf(state, item).item.family;
  return mate !== loser && touchedAny(mate) && familyOf(mate) === familyOf(loser);
}

/**
 * The verdicts on the members that failed. One that a batch-mate may have spoilt is tried `again`, alone. So is one that
 * may have found its work done by a member that has `gone` since.
 */
export function judge(
  state: State,
  batch: Attempt[],
  losers: Attempt[],
  gone: Attempt[],
): { events: Event[]; again: Attempt[] } {
  const events: Event[] = [];
  const again: Attempt[] = [];
  for (const loser of losers) {
    const { attempt, item, applied, grade } = loser;
    // A conflict is the change's own fault only where nothing at all has happened since it was written.
    const overtaken = applied?.status === 'conflict' && (loser !== batch[0] || loser.basis !== state.commits);
    if (overtaken) {
      events.push({ type: 'released', attempt, reason: 'What it was written against has changed' });
    } else if (grade && nothingToFix(grade) && nothingToFix(recordOf(state, item).grade)) {
      events.push({ type: 'released', attempt, reason: 'The item did not apply in the first place' });
    } else if (applied?.obstacle) {
      events.push({ type: 'released', attempt, reason: applied.obstacle.reason });
      events.push({
        type: 'blocked',
        blocker: { ...applied.obstacle, kind: 'external', scope: 'item' },
        items: [item],
      });
    } else if (
      !grade?.explained &&
      (overlaps(loser, batch) || losers.some((mate) => mayHaveSpoilt(state, mate, loser)))
    ) {
      again.push(loser);
    } else if (
      !touchedAny(loser) &&
      (gone.length > 0 || (grade && nothingToFix(grade) && batch.length > losers.length))
    ) {
      again.push(loser);
    } else {
      events.push({ type: 'failed', attempt, ...failureOf(loser) });
    }
  }
  return { events, again };
}

function failureOf({ applied, grade }: Attempt): Omit<Failure, 'attempt'> {
  if (applied?.status === 'conflict') return { triage: 'clean_failure', reason: 'It does not fit the target as it is' };
  if (grade && nothingToFix(grade)) {
    return { triage: 'not_applicable', reason: 'It made the item not applicable, which is no fix' };
  }
  if (grade?.verdict !== 'fail') return { triage: 'inconclusive', reason: 'It was graded twice without a verdict' };
  if (applied?.status === 'ok') return { triage: 'evaluator_gap', reason: `Applied, but still: ${describe(grade)}` };
  return { triage: 'clean_failure', reason: `It ended in an error, and still: ${describe(grade)}` };
}

/** Items that passed and no longer do, and failing ones that were never seen before. */
export function regressions(state: State, grading: Grading, members: Attempt[]): Grade[] {
  const own = new Set(members.filter((member) => !member.repairs).map(({ item }) => item));
  return grading.grades.filter(({ item, verdict }) => {
    const before = state.items.get(item)?.grade.verdict;
    if (own.has(item)) return false;
    return before === undefined ? verdict === 'fail' : passes(before) && ['fail', 'inconclusive'].includes(verdict);
  });
}

export function describeVictims(state: State, victims: Grade[]): string {
  return victims
    .map((grade) => `${state.items.get(grade.item)?.item.name ?? grade.item} (${describe(grade)})`)
    .join(', ');
}

/** The attempts that touched something which the symptoms point to. */
export function suspectsAmong({ workspace }: Context, attempts: Attempt[], symptoms: Symptoms): Attempt[] {
  const suspect = new Set(workspace.evaluator.suspects?.(symptoms, touchedBy(attempts)));
  return attempts.filter((attempt) => touchedBy([attempt]).some((resource) => suspect.has(resource)));
}

/** Parts a batch that failed as a whole: the suspects from the rest where there are any, or else in halves. */
export function bisect(batch: Attempt[], suspects: Attempt[] = []): Attempt[][] {
  if (suspects.length > 0 && suspects.length < batch.length) {
    return [batch.filter((attempt) => !suspects.includes(attempt)), suspects];
  }
  const half = Math.ceil(batch.length / 2);
  return [batch.slice(0, half), batch.slice(half)];
}

export function split(groups: Attempt[][], reason: string): Event[] {
  const ids = groups.filter((group) => group.length > 0).map(idsOf);
  return ids.length > 0 ? [{ type: 'split', groups: ids, reason }] : [];
}
