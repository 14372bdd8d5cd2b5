/** Taking work back on an operator's word: one fix, or a whole run. */
import { Outage, Refusal, messageOf } from '../errors.js';
import { resumable } from '../journal/state.js';
import type { Attempt, ItemRecord, Run, State } from '../journal/state.js';
import { findItem } from '../journal/views.js';
import { describeChecks, undone } from './blockers.js';
import { Context } from './context.js';
import { block } from './ladder.js';
import { withLock } from './lock.js';
import type { Parts, UndoResult } from './parts.js';
import { restoreIfInterrupted, persist, prune } from './recovery.js';
import { refuseIfInterrupted } from './scan.js';
import * as tx from './transaction.js';
import { describeVictims, regressions } from './triage.js';
import { isUsedSince } from './use.js';
import { isSnapshot, rewinding, undoing } from './way-back.js';

export interface Rollback {
  run: number;
  checkpoint: string;
  /** How far back the whole target goes. Absent where only the changes are undone. */
  rewindsMs?: number;
  /** The checkpoint of the target as it was just before. */
  saved?: string;
}

/**
 * Puts the target back as it was before the latest run that changed something. Where it has been used since,
 * the changes are undone, unless `rewind` is set; that needs no help from the target. `consent` may throw to prevent it.
 */
export function rollback(
  parts: Parts,
  by: string,
  signal: AbortSignal,
  {
    consent,
    save = true,
    rewind,
  }: { consent?: (plan: Rollback) => Promise<void>; save?: boolean; rewind?: boolean } = {},
): Promise<Rollback> {
  return withLock(parts.workspace.lockKey, async () => {
    const ctx = new Context(parts, {}, signal);
    const { run: latest, open } = ctx.state;
    // A run that was cut off in its first change has changed something too.
    const cutOff = open && resumable(latest) ? latest?.baseline : undefined;
    const point = cutOff ?? unfinishedRollback(ctx.state) ?? ctx.state.rollback;
    if (!point) {
      refuseIfInterrupted(ctx);
      throw new Refusal(
        'There is nothing to roll back.',
        'No run has changed this target since it was new or rolled back.',
      );
    }
    const { run, checkpoint } = point;
    const way = isSnapshot(ctx, checkpoint) ? rewinding : undoing;
    if (!(await persist(ctx, () => way.checkpoints(ctx.workspace).list(signal))).includes(checkpoint)) {
      throw new Refusal(
        `The checkpoint from before run ${run}, ${checkpoint}, is gone.`,
        '`undo` takes fixes back one at a time.',
      );
    }
    const rewinds = way === rewinding && (rewind || (await isUnused(ctx, checkpoint)));
    ctx.options = { rewind: rewinds };
    const rewindsMs = rewinds ? ctx.clock.now() - (ctx.state.savedAt.get(checkpoint) ?? 0) : undefined;
    await consent?.({ run, checkpoint, rewindsMs });
    // A rollback that was cut off has saved the target already, and may have rewound it since.
    const saved = rewinds && save && point !== unfinishedRollback(ctx.state) ? await savePresent(ctx) : undefined;
    ctx.append({ type: 'rolled_back', run, checkpoint, by, saved });
    await restoreIfInterrupted(ctx);
    await persist(ctx, () => prune(ctx));
    return { run, checkpoint, rewindsMs, saved };
  });
}

async function isUnused(ctx: Context, checkpoint: string): Promise<boolean> {
  try {
    return !(await persist(ctx, () => isUsedSince(ctx, checkpoint)));
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    throw new Refusal(
      `The target cannot be asked what it has written since that run, so nothing was rolled back: ${error.message}`,
      '`rollback --rewind` restores the snapshot all the same, and saves the present state first.',
    );
  }
}

/** No run drops it, since it may hold the only copy of what the rollback throws away. */
async function savePresent(ctx: Context): Promise<string> {
  const name = `stigwright-before-rollback-${ctx.state.journal}-${ctx.state.seq}`;
  try {
    await persist(ctx, () => ctx.workspace.checkpoint.save(name, ctx.signal));
    return name;
  } catch (error) {
    ctx.signal.throwIfAborted();
    throw new Refusal(
      `The target as it is now could not be saved, so nothing was rolled back: ${messageOf(error)}`,
      'Remove the cause, or give its present state up with --no-save.',
    );
  }
}

function unfinishedRollback({ open, run, rollback, rolledBackTo, head }: State): Run['baseline'] {
  const points = open?.work === 'restore' ? [rolledBackTo, rollback, run?.baseline] : [];
  return points.find((point) => point && point.checkpoint === head);
}

/** Takes one fix out from under the later ones. The item then waits for the operator. */
export function undo(parts: Parts, name: string, by: string, signal: AbortSignal): Promise<UndoResult> {
  return withLock(parts.workspace.lockKey, async () => {
    const ctx = new Context(parts, {}, signal);
    refuseIfInterrupted(ctx);
    const record = findItem(ctx.state, name);
    const fix = fixOf(record);
    // Their proof compares with the last proven checkpoint and may go back to it, and that holds this fix.
    if (fix.outcome === 'proven' && ctx.state.ledger.size > 0) {
      throw new Refusal(
        'The last run has changes that are not proven yet.',
        'Finish it with `run`, or use `rollback`.',
      );
    }
    await persist(ctx, () => ctx.workspace.connect({ writes: true }, signal));
    // A skill's health checks compare with what they found first.
    await persist(ctx, () => tx.health(ctx, 'before'));
    try {
      return await takeOut(ctx, record, fix, by);
    } finally {
      ctx.signal = new AbortController().signal;
      await restoreIfInterrupted(ctx);
      await persist(ctx, () => prune(ctx));
    }
  });
}

function fixOf({ item, fix, origin }: ItemRecord): Attempt {
  if (fix?.applied?.resources.length) return fix;
  if (fix || origin === 'side_effect') {
    throw new Refusal(
      `${item.name} passes through another item's fix, and has no change of its own.`,
      'Undo that one.',
    );
  }
  throw new Refusal(`${item.name} has no fix to undo.`, '`status` shows what was fixed.');
}

async function takeOut(ctx: Context, record: ItemRecord, fix: Attempt, by: string): Promise<UndoResult> {
  const { state } = ctx;
  const cannot = `The fix for ${record.item.name} cannot be undone alone`;
  await tx.begin(ctx, 'withdrawal', [fix]);
  const result = await tx.takeBack(ctx, fix);
  if (!('applied' in result)) {
    if (result.intact) await tx.keep(ctx, 'none');
    const later = laterChanges(state, fix, result.blockedBy).join(', ');
    const what = result.blockedBy.join(', ') || 'what it touched';
    throw new Refusal(
      later ? `${cannot}: ${what} changed again with ${later}.` : `${cannot}, because of ${what}.`,
      later ? `Undo ${later} first, or use \`rollback\`.` : 'Take it back by hand, or use `rollback`.',
    );
  }
  const kept = 'The fix was kept. `rollback` takes back the whole run.';
  const sick = await tx.health(ctx, 'after');
  if (sick.length > 0) throw new Refusal(`${cannot}: without it, ${describeChecks(sick).replace(/\.$/, '')}.`, kept);

  const grading = await tx.grade(ctx, [fix.item], [...new Set([...tx.touchedBy([fix]), ...result.applied.resources])]);
  const failing = regressions(state, grading, [fix]);
  const harmed = failing.filter(({ item }) => {
    const other = state.items.get(item);
    return other && other.origin !== 'side_effect' && other.fix?.applied?.resources.length !== 0;
  });
  if (harmed.length > 0) throw new Refusal(`${cannot}: that would break ${describeVictims(state, harmed)}.`, kept);

  const checkpoint = await tx.save(ctx);
  ctx.append(
    { type: 'withdrawn', attempts: [fix.attempt], checkpoint, grading, by },
    block(record, undone(record, by)),
  );
  return { item: fix.item, applied: result.applied, reopened: failing.map(({ item }) => item) };
}

function laterChanges(state: State, fix: Attempt, resources: string[]): string[] {
  const later = [...state.attempts.values()].filter(
    (other) =>
      other.appliedSeq > fix.appliedSeq &&
      (other.outcome === 'committed' || other.outcome === 'proven') &&
      tx.touchedBy([other]).some((resource) => resources.includes(resource)),
  );
  return [...new Set(later.map(({ item }) => state.items.get(item)?.item.name ?? item))];
}
