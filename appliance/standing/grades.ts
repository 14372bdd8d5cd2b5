/** What may be said of each item now, and who must act on it. */
import { type ItemRecord, type State, type Survey, isOpen } from '../journal/state.js';
import type { Grade } from '../skill.js';

export interface Graded {
  record: ItemRecord;
  /** A pass needs the last survey, and nothing against it since. */
  after: Grade;
}

export interface Duty {
  owner: string;
  reason: string;
  wake: string;
}

/** A partial grading since the survey can take a pass away, and never give one. */
function amended(surveyed: Grade, latest: Grade): Grade {
  if (latest.verdict === surveyed.verdict || isOpen(surveyed)) return surveyed;
  if (latest.verdict !== 'pass') return latest;
  return { ...latest, verdict: 'not_checked', unmet: ['It has come to apply since the last full scan.'] };
}

export function gradedBy(survey: Survey | undefined, { items }: State): Graded[] {
  return (survey?.grading.grades ?? []).flatMap((surveyed) => {
    const record = items.get(surveyed.item);
    return record ? { record, after: amended(surveyed, record.grade) } : [];
  });
}

/** What is waived is still a finding, however small a part it is. */
export function isFinding({ after }: Graded): boolean {
  return after.verdict === 'fail' || after.verdict === 'pending' || (after.verdict === 'pass' && !!after.exceptions);
}

/** Its own check passes by a fix. Whether its rule is fixed is for the standing to say. */
export function isFixed({ record, after }: Graded): boolean {
  return record.state === 'FIXED' && after.verdict === 'pass';
}

function leftOver({ state, inScope, movedAt }: ItemRecord, { run }: State): Omit<Duty, 'owner'> {
  if (state === 'AWAITING_PROOF') {
    return { reason: 'A change was made, and no full scan has proven it.', wake: 'Run again, to finish the proof.' };
  }
  if (!run || movedAt > (run.endedAt ?? Infinity))
    return { reason: 'No run has worked on it since it was found open.', wake: 'Start a run.' };
  if (!inScope) return { reason: 'The run was not asked to fix it.', wake: 'Start a run that includes it.' };
  return { reason: 'The run has not finished with it.', wake: 'Run again.' };
}

/** Who has to act on an open finding. What no blocker holds is left to the operator. */
export function dutyFor({ record, after }: Graded, { state }: { state: State }): Duty {
  if (after.verdict === 'pass' && after.exceptions) {
    const reason = `The rest is fixed. Waived in part: ${after.exceptions.join('; ')}`;
    return { owner: 'operator', reason, wake: 'The waived part is no longer needed' };
  }
  const { owner, reason, wake } = state.blockers.get(record.blocker ?? '') ?? {
    owner: 'operator',
    ...leftOver(record, state),
  };
  return { owner, reason, wake };
}
