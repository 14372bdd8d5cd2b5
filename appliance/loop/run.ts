/** How a run begins and ends. */
import { messageOf, Refusal } from '../errors.js';
import type { RunOptions, RunOutcome } from '../journal/events.js';
import { holdsHarm, resumable } from '../journal/state.js';
import type { ItemResult } from '../journal/state.js';
import { resultsOf } from '../journal/views.js';
import { describeChecks } from './blockers.js';
import { heedComplaints } from './complaints.js';
import { Context } from './context.js';
import { openAttempts } from '../journal/fold/attempts.js';
import { someOf } from '../support/words.js';
import { Drafts } from './drafts.js';
import { startHeartbeat } from './heartbeat.js';
import { minute } from '../limits.js';
import { withLock } from './lock.js';
import { loop } from './loop.js';
import type { Parts, RunResult } from './parts.js';
import { closeBreakers, restoreIfInterrupted, persist, prune } from './recovery.js';
import { refuseToOvertake, resumedOptions, resumes } from './resume.js';
import { dryRun } from './scan.js';
import { health } from './transaction.js';
import { RECENT_MS, enterService, signsWithin } from './use.js';

/** Works on the target until nothing is left to try. It resumes a run that was interrupted. */
export async function run(parts: Parts, options: RunOptions, signal: AbortSignal): Promise<RunResult> {
  const { workspace, journal, limits } = parts;
  // One that is damaged must refuse the run, and not halt it half-way.
  void parts.memory;
  const only = options.only?.flatMap((name) => workspace.resolve?.(name) ?? name);
  return withLock(workspace.lockKey, async () => {
    const ctx = new Context(parts, { ...options, only }, signal);
    ctx.options = resumedOptions(ctx.state.run, ctx.options, ctx.clock.now());
    if (options.dryRun) return dryRun(ctx);
    const stopHeartbeat = startHeartbeat(journal.folder, limits.heartbeat_seconds * 1000, ctx.clock);
    try {
      return (await open(ctx)) ? await drive(ctx) : { outcome: 'stopped', reason: stopped, items: [], open: 0 };
    } finally {
      stopHeartbeat();
    }
  });
}

const stopped = 'Stopped by a signal; the next run resumes';

/** False where the signal came before the run had begun. */
async function open(ctx: Context): Promise<boolean> {
  const { state, limits } = ctx;
  const { run: last } = state;
  const resuming = resumes(last, ctx.options);
  const idle = Math.abs(ctx.clock.now() - (last?.endedAt ?? state.cursor?.since ?? state.at));
  const cutOff = openAttempts(state).map(({ item }) => state.items.get(item)?.item.name ?? item);
  let signs: string[] = [];
  try {
    ctx.inService ||= resuming && last.options.inService === true;
    await restoreIfInterrupted(ctx);
    refuseToOvertake(last, ctx.options);
    ctx.subject = await persist(ctx, () => ctx.workspace.connect({ writes: true }, ctx.signal));
    ctx.ladder.requireLike?.(ctx.subject);
    if (!ctx.workspace.inService) signs = await persist(ctx, () => signsWithin(ctx, RECENT_MS));
    await persist(ctx, () => heedComplaints(ctx));
    const sick = await persist(ctx, () => health(ctx, 'before'));
    if (sick.length > 0) {
      throw new Refusal(
        `The target fails its health checks before any change: ${describeChecks(sick)}`,
        'Repair the target or the check, since a fix that did harm could not be told from one that did none.',
      );
    }
  } catch (error) {
    if (ctx.signal.aborted) return false;
    ctx.append({ type: 'run_refused', reason: messageOf(error) });
    throw error;
  }
  ctx.options = { ...ctx.options, inService: ctx.inService || signs.length > 0 || undefined };
  const opening = { options: ctx.options, limits, subject: ctx.subject };
  if (resuming) {
    const stale = idle > limits.resurvey_minutes * minute || (last.outcome === 'halted' && !last.baseline);
    ctx.append({ type: 'run_resumed', run: last.id, stale, ...opening });
  } else {
    if (resumable(last))
      ctx.append({ type: 'run_ended', outcome: 'abandoned', reason: 'Another command took its place' });
    ctx.append({ type: 'run_started', run: (state.run?.id ?? 0) + 1, ...opening });
  }
  if (cutOff.length > 0) {
    const detail = `The last command was cut off while it changed the target for ${someOf(cutOff, 5)}. That has been taken back. If the target was out of reach meanwhile, suspect that change.`;
    ctx.append({ type: 'warned', check: { name: 'interruption', status: 'warning', detail } });
  }
  ctx.running = true;
  if (signs.length > 0) await persist(ctx, () => enterService(ctx, signs));
  return true;
}

async function drive(ctx: Context): Promise<RunResult> {
  const drafts = new Drafts(ctx);
  try {
    const { outcome, reason } = await loop(ctx, drafts).finally(() => drafts.cancel());
    closeBreakers(ctx, () => outcome !== 'stopped', 'The run is over');
    const result = end(ctx, outcome, reason);
    // What cannot be dropped now is dropped by the next run.
    if (ctx.state.untidy) await persist(ctx, () => prune(ctx)).catch(() => undefined);
    return result;
  } catch (error) {
    return cutShort(ctx, error);
  }
}

/** Leaves the target as last committed, whatever went wrong. */
async function cutShort(ctx: Context, error: unknown): Promise<RunResult> {
  const asked = ctx.signal.aborted;
  ctx.signal = new AbortController().signal;
  const failure = await restoreIfInterrupted(ctx).then(
    () => (asked ? undefined : error),
    (worse: unknown) => (asked || worse instanceof Refusal ? worse : error),
  );
  if (failure === undefined) return end(ctx, 'stopped', stopped);
  try {
    if (!ctx.state.run?.outcome) end(ctx, 'halted', messageOf(failure));
  } catch {
    // The journal cannot be written either. The run stays open in it, and the first failure is the one to report.
  }
  throw failure instanceof Error ? failure : new Error(messageOf(failure));
}

function end(ctx: Context, outcome: RunOutcome, cause: string): RunResult {
  const harm = 'The target may still hold a change that failed its proof: run again, or use `rollback`';
  const reason = holdsHarm(ctx.state) ? `${cause.replace(/\.$/, '')}. ${harm}` : cause;
  ctx.append({ type: 'run_ended', outcome, reason });
  ctx.running = false;
  const items = resultsOf(ctx.state);
  return { run: ctx.state.run?.id, outcome, reason, items, open: items.filter(isOpen).length };
}

function isOpen({ state }: ItemResult): boolean {
  return state !== 'FIXED' && state !== 'SKIPPED';
}
