/** The figures that a report leads with. */
import type { ItemRecord } from '../journal/state.js';
import type { Grade } from '../skill.js';
import { isOpen } from '../journal/state.js';
import type { RunRecord, Standing } from './record.js';

export interface Score {
  pass: number;
  open: number;
  notApplicable: number;
  notChecked: number;
  /** Passes among passes and open findings, rounded down so that only a clean target gets 100. */
  percent?: number;
}

export interface Duty {
  owner: string;
  reason: string;
  wake: string;
}

export function scoreOf(grades: Grade[]): Score {
  const having = (verdict: Grade['verdict']): number => grades.filter((grade) => grade.verdict === verdict).length;
  const [pass, open] = [having('pass'), grades.filter(isOpen).length];
  const percent = pass + open > 0 ? Math.floor((1000 * pass) / (pass + open)) / 10 : undefined;
  return { pass, open, notApplicable: having('not_applicable'), notChecked: having('not_checked'), percent };
}

export function scores(standings: Standing[]): { before: Score; after: Score } {
  return {
    before: scoreOf(standings.flatMap(({ before }) => before ?? [])),
    after: scoreOf(standings.map(({ after }) => after)),
  };
}

export function isFixed({ record, after }: Standing): boolean {
  return record.state === 'FIXED' && after.verdict === 'pass';
}

function leftOver({ state, inScope }: ItemRecord): Omit<Duty, 'owner'> {
  if (state === 'AWAITING_PROOF') {
    return { reason: 'A change was made, and no full scan has proven it.', wake: 'Run again, to finish the proof.' };
  }
  if (!inScope) return { reason: 'The run was not asked to fix it.', wake: 'Start a run that includes it.' };
  return { reason: 'It was still open when this report was made.', wake: 'Run again.' };
}

/** Who has to act on an open finding. What no blocker holds is left to the operator. */
export function dutyFor({ record }: Standing, { state }: RunRecord): Duty {
  const { owner, reason, wake } = state.blockers.get(record.blocker ?? '') ?? {
    owner: 'operator',
    ...leftOver(record),
  };
  return { owner, reason, wake };
}
