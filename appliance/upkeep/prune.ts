/** Retention: deletes the scans that nothing rests on any more, and packs old entries, of which none is lost. */
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { blobFile } from '../journal/blobs.js';
import type { Entry } from '../journal/events.js';
import type { State } from '../journal/state.js';
import type { Journal } from '../journal/store.js';

export interface Pruned {
  scans: number;
  entries: number;
  bytes: number;
}

/**
 * The times of the scans that something still rests on: the latest, the one that proved each present fix, the one that
 * it was made after, and the one that first showed each open finding.
 */
function restingOn({ items, survey }: State, surveys: Pick<Entry, 'seq' | 'at'>[]): Set<number | undefined> {
  const before = (seq: number): number | undefined => surveys.findLast((one) => one.seq < seq)?.at;
  const own = [...items.values()].flatMap(({ proof, fix, through = [], openSince }) => [
    proof?.survey?.at,
    ...[fix ?? [], through].flat().map(({ appliedSeq }) => before(appliedSeq)),
    openSince && surveys.find(({ at }) => at >= openSince)?.at,
  ]);
  return new Set([survey?.at, ...own]);
}

/** Of what is older than `before`. The latest run stays whole. It refuses a broken chain before it changes anything. */
export function prune(journal: Journal, before: number, by: string, dryRun = false): Pruned {
  const { state, chain, folder } = journal;
  const outputs: { seq: number; at: number; digests: string[]; isSurvey: boolean }[] = [];
  const kept = new Set<string | undefined>();
  let lastOld = 0;
  for (const { seq, at, event } of journal.entries(state.seq)) {
    if (at < before) lastOld = seq;
    if ('applied' in event) kept.add(event.applied.undo);
    if ('grading' in event)
      outputs.push({ seq, at, digests: Object.values(event.grading.artifacts), isSurvey: event.type === 'surveyed' });
  }
  const resting = restingOn(
    state,
    outputs.filter(({ isSurvey }) => isSurvey),
  );
  const ofLatestRun = (seq: number): boolean => !!state.run && state.run.firstSeq <= seq && seq <= state.run.lastSeq;
  for (const { seq, at, digests } of outputs)
    if (at >= before || ofLatestRun(seq) || resting.has(at)) for (const digest of digests) kept.add(digest);

  const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const fileOf = (digest: string): string => blobFile(join(folder, 'blobs'), digest);
  const doomed = [...new Set(outputs.flatMap(({ digests }) => digests))].filter(
    (digest) => !kept.has(digest) && /^[\da-f]{64}$/.test(digest) && sizeOf(fileOf(digest)) > 0,
  );
  const bytes = doomed.reduce((sum, digest) => sum + sizeOf(fileOf(digest)), 0);
  if (dryRun) return { scans: doomed.length, entries: 0, bytes };

  if (doomed.length > 0) journal.append({ type: 'scans_deleted', digests: doomed, by });
  for (const digest of doomed) rmSync(fileOf(digest));
  const size = sizeOf(chain.file);
  const entries = chain.pack(lastOld);
  return { scans: doomed.length, entries, bytes: bytes + Math.max(0, size - sizeOf(chain.file)) };
}
