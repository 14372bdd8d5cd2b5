/** A run in a few hundred bytes, which is all that lists of runs and of targets need. */
import type { Verdict } from '../skill.js';
import type { RunOutcome } from './events.js';
import type { Run, State } from './state.js';
import { type Counts, countStatuses, statusOf } from './status.js';
import { resultsOf, tally } from './views.js';

export interface RunSummary {
  id: number;
  label: string;
  by: string | null;
  resumedBy: string | null;
  startedAt: number;
  endedAt: number | null;
  outcome: RunOutcome | null;
  reason: string | null;
  counts: Counts;
  /** Of those that `counts` has as fixed, the ones that earlier runs fixed. */
  fixedEarlier: number;
  before: Record<Verdict, number> | null;
  after: Record<Verdict, number> | null;
  /** The entries that belong to it. */
  firstSeq: number;
  lastSeq: number;
}

export function summarise(state: State, run: Run): RunSummary {
  const results = resultsOf(state, run);
  return {
    id: run.id,
    label: run.subject.label,
    by: run.startedBy ?? null,
    resumedBy: run.openedAt === run.startedAt ? null : (run.options.by ?? null),
    startedAt: run.startedAt,
    endedAt: run.endedAt ?? null,
    outcome: run.outcome ?? null,
    reason: run.reason ?? null,
    counts: countStatuses(results.map((result) => statusOf(result.state, result.blockerKind))),
    fixedEarlier: results.filter(({ earlier }) => earlier).length,
    before: run.before ? tally(run.before) : null,
    after: run.after && (run.after !== run.before || run.outcome === 'complete') ? tally(run.after) : null,
    firstSeq: run.firstSeq,
    lastSeq: run.lastSeq,
  };
}
