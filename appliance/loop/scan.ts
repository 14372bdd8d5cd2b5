/** Looking without changing. */
import { Refusal } from '../errors.js';
import { givesStanding } from '../journal/fold/runs.js';
import { failing, holdsHarm, plain } from '../journal/state.js';
import type { ItemRecord, Survey } from '../journal/state.js';
import { findItem, resultOf } from '../journal/views.js';
import { describeChecks, modelWithheld } from './blockers.js';
import { heedComplaints } from './complaints.js';
import { Context } from './context.js';
import { reasonToWake, standingBlocker } from './ladder.js';
import { withLock } from './lock.js';
import type { Parts, PlannedItem, RunResult } from './parts.js';
import { bootedSince, survey } from './proof.js';
import { persist } from './recovery.js';
import { lacksConsent } from './use.js';

/**
 * Surveys the target and journals what it finds. It starts no run, and proves changes that have waited for a restart.
 * What it finds with other content than the standing's is only returned.
 */
export function scan(parts: Parts, signal: AbortSignal): Promise<Survey> {
  return withLock(parts.workspace.lockKey, () => look(new Context(parts, {}, signal), true));
}

export function refuseIfInterrupted({ state }: Context): void {
  if (!state.open) return;
  throw new Refusal(
    'A run was interrupted in the middle of a change, so the target is in no known state.',
    'Use `run` to restore it and go on, or `rollback` to give that run up.',
  );
}

async function look(ctx: Context, proves = false): Promise<Survey> {
  refuseIfInterrupted(ctx);
  ctx.subject = await persist(ctx, () => ctx.workspace.connect({ writes: false }, ctx.signal));
  const { state, subject, workspace } = ctx;
  ctx.ladder.requireLike?.(subject);
  if (proves && !givesStanding(state, subject)) {
    const grading = await persist(ctx, () => survey(ctx));
    return { at: state.at, grading, subject };
  }
  if (proves) await persist(ctx, () => heedComplaints(ctx));
  const waits = proves && state.ledger.size > 0 && !holdsHarm(state);
  const check = waits ? await persist(ctx, () => bootedSince(ctx)) : undefined;
  const checks = check ? await persist(ctx, () => workspace.evaluator.health(ctx.signal)) : [];
  const grading = await persist(ctx, () => survey(ctx));
  const sick = failing(checks);
  if (check && state.head && sick.length === 0) {
    ctx.append(
      { type: 'began', work: 'proof', attempts: [] },
      { type: 'restarted', check },
      { type: 'checked', when: 'after', checks },
      { type: 'surveyed', purpose: 'proof', grading, subject },
      { type: 'proof_ended', checkpoint: state.head, asItIs: true },
    );
  } else {
    ctx.append({ type: 'surveyed', purpose: 'scan', grading, subject });
    if (check)
      ctx.append({
        type: 'proof_deferred',
        reason: `The target has booted, and is not healthy: ${describeChecks(sick)}`,
      });
  }
  return { at: state.at, grading, subject };
}

export async function dryRun(ctx: Context): Promise<RunResult> {
  await look(ctx);
  const { state, options } = ctx;
  const named = options.only?.map((name) => findItem(state, name)) ?? [];
  const records = [...(named.length > 0 ? new Set(named) : state.items.values())]
    .filter((record) => record.listed && record.state && !record.origin)
    .filter(({ item }) => !options.severities?.length || options.severities.includes(item.severity))
    .sort((a, b) => a.item.stage - b.item.stage);
  const plan: PlannedItem[] = [];
  for (const record of records) plan.push({ id: record.item.id, name: record.item.name, ...(await next(ctx, record)) });
  return {
    outcome: 'dry_run',
    reason: 'Nothing was changed',
    items: records.flatMap((record) => resultOf(state, record) ?? []),
    open: plan.filter(({ obstacle }) => obstacle?.state !== 'SKIPPED').length,
    plan,
  };
}

async function next(ctx: Context, record: ItemRecord): Promise<Omit<PlannedItem, 'id' | 'name'>> {
  const blocker = ctx.state.blockers.get(record.blocker ?? '');
  const lasting =
    blocker?.scope === 'item' && blocker.kind !== 'deferred' && !(await reasonToWake(ctx, record, blocker));
  const obstacle = lasting ? plain(blocker) : await standingBlocker(ctx, record);
  if (obstacle) return { obstacle };
  const { ladder } = ctx;
  const approved = !ladder.ownApprovals && record.candidate?.approvedBy ? record.candidate : undefined;
  const rung = approved ?? (await ladder.next(ctx, record, await ladder.ready(ctx, record)));
  if (rung && !('change' in rung)) return { obstacle: rung };
  const unconsented = rung && !ladder.ownApprovals && lacksConsent(ctx, record, rung.change);
  if (unconsented) return { obstacle: unconsented };
  if (rung) return { origin: rung.origin, text: rung.change.text };
  return ctx.options.noModel ? { obstacle: modelWithheld(record) } : { origin: 'model' };
}
