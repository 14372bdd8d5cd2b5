/** Makes a change set from a journal: a rehearsal's for `apply`, and any for an export. */
import type { ChangeSet, Rehearsed, SetEntry } from '../journal/change-set.js';
import type { Entry } from '../journal/events.js';
import { type Attempt, type State, recordOf, runOf } from '../journal/state.js';
import { resultsOf } from '../journal/views.js';
import type { WorkQueue } from '../skill.js';

type Appraiser = Pick<WorkQueue, 'appraise'>;

function inOrder(attempts: Attempt[]): Attempt[] {
  return attempts.filter(({ applied }) => applied?.resources.length).sort((a, b) => a.appliedSeq - b.appliedSeq);
}

/** Each resource as the rehearsal found it, and as the server still has it. Its first change may have been taken back. */
function versionsFound(state: State, queue: Appraiser): Map<string, string[]> {
  const firsts = inOrder([...state.attempts.values()].map((attempt) => ({ ...attempt, ...attempt.first })));
  const seen = firsts.flatMap(({ change, applied }) =>
    Object.entries(queue.appraise?.(change, applied).versions ?? {}),
  );
  return new Map(seen.reverse().map(([resource, versions]) => [resource, versions.slice(0, 1)]));
}

/** An attempt's own outcome does not say so if it was a repair, or if its item had drifted by then. */
function rolledBack(state: State, history: Iterable<Entry>): (attempt: Attempt) => boolean {
  const spans: [from: number, to: number][] = [];
  for (const { seq, event } of history) {
    if (event.type === 'rolled_back') spans.push([state.runs[event.run - 1]?.firstSeq ?? 0, seq]);
  }
  return ({ appliedSeq }) => spans.some(([from, to]) => from <= appliedSeq && appliedSeq < to);
}

/** The changes that still stand on the target with a proof behind them. */
function standing(state: State, history: Iterable<Entry>): Attempt[] {
  const gone = rolledBack(state, history);
  const attempts = [...state.items.values()].flatMap((record) => record.attempts);
  const upheld = inOrder(attempts.filter((attempt) => attempt.outcome === 'proven' && !gone(attempt)));
  const fixes = upheld.filter(({ repairs }) => !repairs);
  return upheld.filter((attempt) => {
    const { item, digest, repairs } = attempt;
    if (repairs) return fixes.some((fix) => repairs.includes(fix.attempt));
    // An item that drifted and was fixed in another way needs both changes, since the second may mend only what drifted.
    return fixes.find((fix) => fix.item === item && fix.digest === digest) === attempt;
  });
}

/** `history` is the journal's entries. A rehearsal needs none, since it is never rolled back. */
export function collect(id: number, state: State, queue: Appraiser, history: Iterable<Entry> = []): ChangeSet {
  const proven = standing(state, history);
  const found = versionsFound(state, queue);
  const stageOf = ({ item }: Attempt): number => recordOf(state, item).item.stage;
  const entries = new Map<string, SetEntry>();
  const entryOf = (item: string): SetEntry => {
    const record = recordOf(state, item);
    const entry = entries.get(item) ?? { item: record.item, grade: record.grade, changes: [] };
    entries.set(item, entry);
    return entry;
  };
  let wave = 0;
  let last: Attempt | undefined;
  for (const [order, attempt] of proven.entries()) {
    const { item, origin, change, applied, grade, repairs } = attempt;
    if (!repairs) {
      if (last && stageOf(last) !== stageOf(attempt)) wave++;
      last = attempt;
    }
    const appraisal = queue.appraise?.(change, applied) ?? { restarts: [], affects: [], versions: {} };
    const versions = Object.entries(appraisal.versions).map(([resource, own]): [string, string[]] => [
      resource,
      [...new Set([...(found.get(resource) ?? []), ...own])],
    ]);
    const rehearsed: Rehearsed = {
      ...appraisal,
      versions: Object.fromEntries(versions),
      ...{ origin, change, order, wave, effects: applied?.effects ?? [] },
      attempt: attempt.attempt,
      reboot: grade?.verdict === 'pending',
      repair: repairs !== undefined,
    };
    entryOf(item).changes.push(rehearsed);
  }
  const results = resultsOf(state);
  for (const result of results) if (result.state === 'FIXED') entryOf(result.id);
  const open = results.filter((result) => result.state !== 'FIXED');
  const passed = [...state.items.values()].filter((record) => !record.state && record.grade.verdict === 'pass');
  const failed = [...state.attempts.values()].filter(({ outcome }) => outcome === 'failed');
  return {
    ...{ id, at: state.at, subject: runOf(state).subject, entries: [...entries.values()], open },
    days: runOf(state).proofs.findLast(({ held }) => held)?.days,
    passed: passed.map(({ item }) => item.id),
    failed: [...new Set(failed.map(({ digest }) => digest))],
  };
}
