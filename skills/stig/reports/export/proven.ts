/** Which of a journal's changes still stand on the target with a proof behind them, in the order they were applied. */
import type { Attempt, Entry, ItemRecord, State } from '../../../../appliance/sdk.js';

export interface Proven {
  changes: { record: ItemRecord; attempt: Attempt }[];
  /** FIXED through other rules' changes. */
  sideEffects: ItemRecord[];
  /** Changed on the target, but not FIXED now. */
  unproven: ItemRecord[];
}

/** An attempt's own outcome does not say so if it was a repair, or if its rule had drifted by then. */
function rolledBack(state: State, entries: Iterable<Entry>): (attempt: Attempt) => boolean {
  const spans: [from: number, to: number][] = [];
  for (const { seq, event } of entries) {
    if (event.type === 'rolled_back') spans.push([state.runs[event.run - 1]?.firstSeq ?? 0, seq]);
  }
  return ({ appliedSeq }) => spans.some(([from, to]) => from <= appliedSeq && appliedSeq < to);
}

export function provenChanges(state: State, entries: Iterable<Entry>): Proven {
  const gone = rolledBack(state, entries);
  const records = [...state.items.values()];
  const upheld = records
    .flatMap((record) => record.attempts.map((attempt) => ({ record, attempt })))
    .filter(({ attempt }) => attempt.outcome === 'proven' && !gone(attempt))
    .sort((a, b) => a.attempt.appliedSeq - b.attempt.appliedSeq);

  // A rule that drifted and was fixed again needs both changes, since the second may repair only what drifted.
  const fixes = upheld.filter(({ record, attempt }) => record.state === 'FIXED' && !attempt.repairs);
  const kept = new Set(fixes.map(({ attempt }) => attempt.attempt));
  const changes = upheld.filter(({ attempt }) => {
    if (attempt.repairs) return attempt.repairs.some((id) => kept.has(id));
    const first = fixes.find((fix) => fix.attempt.item === attempt.item && fix.attempt.digest === attempt.digest);
    return first?.attempt === attempt;
  });

  const exported = new Set(changes.map(({ record }) => record));
  const changed = new Set(upheld.map(({ record }) => record));
  const rest = records.filter((record) => !exported.has(record));
  return {
    changes,
    sideEffects: rest.filter((record) => record.state === 'FIXED'),
    unproven: rest.filter(
      (record) =>
        record.state === 'AWAITING_PROOF' || (record.state && record.state !== 'FIXED' && changed.has(record)),
    ),
  };
}
