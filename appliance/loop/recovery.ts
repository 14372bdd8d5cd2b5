/** Outages, and getting back to a known state after one or after a crash. */
import { Outage, Refusal } from '../errors.js';
import type { Event } from '../journal/events.js';
import { openAttempts } from '../journal/fold/attempts.js';
import { resumable, wideBlockers } from '../journal/state.js';
import { describeChecks } from './blockers.js';
import type { Context } from './context.js';
import { endTransaction } from './culprit.js';
import { gateEvents } from './gates.js';
import type { Action } from './policy.js';
import * as tx from './transaction.js';
import { bisect, split } from './triage.js';
import { presentWay, restoreFailed, rewinding, undoing } from './way-back.js';

/** Doubles with each failure, up to a ceiling. The jitter keeps several targets from retrying in step. */
function backoff({ limits, random }: Context, failures: number): number {
  const seconds = Math.min(limits.backoff_max_seconds, limits.backoff_seconds * 2 ** (failures - 1));
  return Math.ceil(seconds * 1000 * (0.5 + random() / 2));
}

/** Opens the service's breaker. Returns how many outages it has had in a row. */
export function trip(ctx: Context, { service, message, retryMs = 0 }: Outage, during?: Action): number {
  const { state, limits } = ctx;
  const count = (state.blockers.get(`breaker:${service}`)?.count ?? 0) + 1;
  const exposed = during?.type === 'attempt' && state.open && ['apply', 'health', 'grade'].includes(ctx.phase ?? '');
  // Neither of these two outages can be cured by a restore.
  const asked = during?.type !== 'prune' && during?.type !== 'checkup';
  ctx.append({
    type: 'outage',
    service,
    message,
    until: Math.round(ctx.clock.now()) + Math.max(backoff(ctx, count), retryMs),
    attempts: exposed ? tx.idsOf(during.batch) : [],
    restore: asked && ctx.fresh && presentWay(ctx) === rewinding && count % limits.hung_outages === 0,
  });
  return count;
}

/** Waits an outage out, unless it has gone on so long that the run must halt. */
export function waitOutOutage(ctx: Context, outage: Outage, during: Action): void {
  const { state, limits } = ctx;
  trip(ctx, outage, during);
  const worn = state.setbacks >= limits.restore_tries;
  ctx.append(...gateEvents(state, ctx.clock.now(), limits));
  const failed = state.blockers.get('gate:breakers')?.level === 'FAIL';
  if (during.type === 'recover' && state.open && (worn || failed)) throw restoreFailed(ctx, outage);
  if (failed || (state.unwell && worn)) {
    throw new Refusal(
      `The ${outage.service} does not recover: ${outage.message}`,
      'Repair it, and run again to resume.',
    );
  }
}

export function closeBreakers(ctx: Context, which: (key: string) => boolean, reason = 'It answers again'): void {
  const open = wideBlockers(ctx.state).filter(({ kind, key }) => kind === 'breaker' && which(key));
  ctx.append(...open.map(({ key }): Event => ({ type: 'unblocked', key, reason })));
}

/** For the few calls that are made outside the loop. */
export async function persist<T>(ctx: Context, work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Outage) || tries >= ctx.limits.connect_tries) throw error;
      await ctx.clock.sleep(backoff(ctx, tries), ctx.signal);
    }
  }
}

/** Restores the committed checkpoint, if a transaction was left open. */
export async function restoreIfInterrupted(ctx: Context): Promise<void> {
  if (!ctx.state.open) return;
  await persist(ctx, () => endTransaction(ctx)).catch((error: unknown) => {
    throw error instanceof Outage ? restoreFailed(ctx, error) : error;
  });
}

/** One outage is bad luck. A change that meets a second, on a target that is well without it, is their cause. */
export async function recover(ctx: Context): Promise<void> {
  const batch = openAttempts(ctx.state).filter((member) => !member.repairs);
  await endTransaction(ctx);
  const [only, ...mates] = batch;
  const twice = only && batch.every(({ outages }) => (mates.length > 0 ? outages.batched : outages.alone) >= 2);
  if (!twice || (await tx.health(ctx, 'reverted')).length > 0) return;

  const outage = wideBlockers(ctx.state).findLast(({ kind, key }) => kind === 'breaker' && key !== 'breaker:model');
  const reason = `The target was lost each time that it was applied${outage ? `: ${outage.reason}` : ''}`;
  if (mates.length > 0) ctx.append(...split(bisect(batch), reason));
  else ctx.append({ type: 'failed', attempt: only.attempt, triage: 'health_failure', reason });
  closeBreakers(ctx, (key) => key !== 'breaker:model');
}

/** No change is made on a target that is unwell for reasons of its own. */
export async function checkup(ctx: Context): Promise<void> {
  const sick = await tx.health(ctx, 'reverted');
  if (sick.length > 0) throw new Outage('target', `It is unhealthy with the change reverted: ${describeChecks(sick)}`);
}

/** Drops this journal's checkpoints, except the four at most that something may still go back to. */
export async function prune(ctx: Context): Promise<void> {
  const { head, proven, rollback, run } = ctx.state;
  const { checkpoint } = ctx.workspace;
  const needed = [
    head,
    proven?.checkpoint,
    rollback?.checkpoint,
    resumable(run) ? run?.baseline?.checkpoint : undefined,
  ];
  const checkpoints = await ctx.timed('checkpoint', async (signal) => {
    const listed = new Set<string>();
    for (const kind of new Set([checkpoint, undoing.checkpoints(ctx.workspace)]))
      for (const name of await kind.list(signal)) listed.add(name);
    const ours = [...listed].filter((name) => name.startsWith(tx.checkpointPrefix(ctx.state)));
    const spare = ours.filter((name) => !needed.includes(name));
    for (const name of spare) await checkpoint.drop(name, signal);
    return spare;
  });
  ctx.append({ type: 'pruned', checkpoints });
}
