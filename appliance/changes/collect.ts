/** Makes a change set from the journal of a rehearsal. */
import type { ChangeSet, Rehearsed, SetEntry } from '../journal/change-set.js';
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

export function collect(id: number, state: State, queue: Appraiser): ChangeSet {
  const proven = inOrder([...state.attempts.values()].filter(({ outcome }) => outcome === 'proven'));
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
    passed: passed.map(({ item }) => item.id),
    failed: [...new Set(failed.map(({ digest }) => digest))],
  };
}
