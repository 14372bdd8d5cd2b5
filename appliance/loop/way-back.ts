/** The two ways back to a checkpoint, and the choice between them. */
import { Outage, Refusal, messageOf } from '../errors.js';
import type { Blocker, Tier } from '../journal/events.js';
import { minute } from '../limits.js';
import type { Checkpoint, Workspace } from '../skill.js';
import { duration, someOf } from '../support/words.js';
import type { Context } from './context.js';
import { ageOf, isUsedSince } from './use.js';

export interface WayBack {
  tier: Tier;
  checkpoints(workspace: Workspace): Pick<Checkpoint, 'save' | 'list'>;
  /** Returns what it could not put back. */
  go(workspace: Workspace, checkpoint: string, signal: AbortSignal): Promise<string[]>;
}

/** Restores a snapshot, which throws away all that the target has done since. */
export const rewinding: WayBack = {
  tier: 'checkpoint',
  checkpoints: ({ checkpoint }) => checkpoint,
  go: ({ revert }, checkpoint, signal) => revert.restore(checkpoint, signal).then(() => []),
};

/** Takes our own changes back and nothing else. It cannot bring back a change that has gone. */
export const undoing: WayBack = {
  tier: 'unwound',
  checkpoints: ({ marks, checkpoint }) => marks ?? checkpoint,
  go: async ({ revert }, checkpoint, signal) => (await revert.unwind?.(checkpoint, signal)) ?? [],
};

/** The way for which checkpoints are saved now. */
export function presentWay({ workspace, inService }: Context): WayBack {
  return workspace.revert.unwind && (inService || workspace.rewinds === false) ? undoing : rewinding;
}

/** Whether a restore is possible at all, should a person ask for it. */
export function isSnapshot({ workspace, state }: Context, checkpoint: string): boolean {
  return !workspace.inService && workspace.rewinds !== false && !state.marks.has(checkpoint);
}

/** It rewinds only where that would throw away nothing but our own changes, or a person has asked for it. */
export async function wayBackTo(ctx: Context, checkpoint: string): Promise<WayBack> {
  if (!ctx.workspace.revert.unwind) return rewinding;
  if (!isSnapshot(ctx, checkpoint)) return undoing;
  const inherited = !ctx.saved.has(checkpoint);
  if (inherited && ctx.options.rewind) return rewinding;
  if (inherited && ageOf(ctx, checkpoint) > ctx.limits.rewind_minutes * minute) return undoing;
  return (await isUsedSince(ctx, checkpoint)) ? undoing : rewinding;
}

/** Brings the target back to a checkpoint, by the way that is `chosen` or else by the right one. */
export async function restore(ctx: Context, checkpoint: string | undefined, chosen?: WayBack): Promise<Tier> {
  if (!checkpoint) throw new Error('The journal names no checkpoint to restore');
  const { tier, left } = await ctx
    .timed('revert', async (signal) => {
      const way = chosen ?? (await wayBackTo(ctx, checkpoint));
      return { tier: way.tier, left: await way.go(ctx.workspace, checkpoint, signal) };
    })
    .catch((error: unknown) => {
      throw error instanceof Outage || ctx.signal.aborted ? error : restoreFailed(ctx, error, checkpoint);
    });
  if (left.length === 0) return tier;
  if (isSnapshot(ctx, checkpoint) && ctx.options.rewind !== false) {
    throw new Refusal(
      `A change could not be undone in full: ${someOf(left, 10)}. Restoring the checkpoint would throw away all that the target has done in the last ${duration(ageOf(ctx, checkpoint))}.`,
      '`run --rewind` restores it all the same. `run --no-rewind` goes on with the target as it is.',
    );
  }
  ctx.append({ type: 'blocked', blocker: leftBehind(ctx.state.seq, left), items: [] });
  return tier;
}

function leftBehind(seq: number, left: string[]): Blocker {
  const key = `left:${seq}`;
  return {
    key,
    kind: 'sign',
    scope: 'run',
    level: 'CRITICAL',
    alarm: true,
    state: 'WAITING_FOR_OPERATOR',
    owner: 'operator',
    reason: `A change was undone only in part, and the run made no more. Not put back: ${someOf(left, 20)}`,
    wake: `Check those by hand, then \`lift ${key}\`; the next run goes on in any case`,
  };
}

export function restoreFailed(ctx: Context, error: unknown, checkpoint = ctx.state.head): Refusal {
  const force =
    checkpoint && isSnapshot(ctx, checkpoint) && error instanceof Outage
      ? ' `run --rewind` restores the snapshot without asking the target, and throws away what it has written since.'
      : '';
  return new Refusal(
    `The target could not be restored to ${checkpoint}, and may hold a change that was not verified: ${messageOf(error)}`,
    `Remove the cause and run again: the restore comes before anything else.${force}`,
  );
}
