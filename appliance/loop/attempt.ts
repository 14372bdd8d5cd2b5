/** One transaction on the target for a batch of changes: intent, apply, health, grade, then commit or revert. */
import { Outage } from '../errors.js';
import type { Event } from '../journal/events.js';
import { passes, recordOf } from '../journal/state.js';
import type { Attempt } from '../journal/state.js';
import type { Check, Grade, Grading } from '../skill.js';
import { criticalSign, describeChecks, lowSpace } from './blockers.js';
import type { Context } from './context.js';
import { type Repaired, plansFor, repair } from './repair.js';
import * as tx from './transaction.js';
import { bisect, describeVictims, judge, regressions, split } from './triage.js';
import { succeeded, suspectsAmong, touchedAny } from './triage.js';

export async function attempt(ctx: Context, all: Attempt[]): Promise<void> {
  if (!all[0]?.replay && !(await hasSpace(ctx))) return;
  await tx.begin(ctx, 'attempt', all);
  await tx.applyAll(ctx, all);

  const sick = await tx.health(ctx, 'after');
  const suspects = sick.length > 0 ? await dropSuspects(ctx, all, sick) : [];
  if (!suspects) return onSickness(ctx, all, sick);
  ctx.append(...split([suspects], sickness(sick)));
  const batch = all.filter((member) => !suspects.includes(member));
  const stopped = batch.filter(({ applied }) => applied?.status === 'stopped');
  if (stopped.length > 0) return onStopped(ctx, batch, stopped);

  const items = batch.map(({ item }) => item);
  let grading: Grading | undefined = await tx.grade(ctx, items, tx.touchedBy(all));
  let winners = batch.filter(succeeded);
  let losers = batch.filter((member) => !succeeded(member));
  const { events, again } = judge(ctx.state, batch, losers, suspects);
  while (winners.length > 0 && losers.some(touchedAny)) {
    grading = await dropLosers(ctx, losers, grading);
    if (!grading) break;
    // They passed only beside those that have just gone.
    losers = winners.filter((member) => !succeeded(member));
    again.push(...losers);
    winners = winners.filter(succeeded);
  }
  const verdicts = [
    ...events,
    ...split(
      again.map((loser) => [loser]),
      'A batch-mate may have made it fail',
    ),
  ];
  if (winners.length === 0 || !grading) {
    await tx.putBack(ctx);
    return ctx.append(...verdicts, ...split([winners], 'The members that failed could not be taken out alone'));
  }

  const victims = regressions(ctx.state, grading, batch);
  const done = victims.length > 0 ? await repairWithin(ctx, winners, victims, grading) : { repairs: [], grading };
  if (!done) return onRegression(ctx, winners, victims);

  const kept = [...winners, ...done.repairs];
  const boot = ctx.inService ? await ctx.workspace.evaluator.boot?.(ctx.signal) : undefined;
  const checkpoint = await tx.save(ctx);
  ctx.append(...verdicts, { type: 'committed', attempts: tx.idsOf(kept), checkpoint, grading: done.grading, boot });
}

async function hasSpace(ctx: Context): Promise<boolean> {
  const space = await ctx.workspace.checkpoint.space?.(ctx.signal);
  const needed = (space?.each ?? 0) * ctx.limits.spare_checkpoints;
  if (!space || space.free >= needed) return true;
  ctx.append({ type: 'blocked', blocker: lowSpace(space.free, needed), items: [] });
  return false;
}

/** Takes the failed members out, and grades again whatever that can have changed. Nothing where it cannot be done. */
async function dropLosers(ctx: Context, losers: Attempt[], earlier: Grading): Promise<Grading | undefined> {
  const touched = await tx.takeOut(ctx, losers);
  const items = losers.map(({ item }) => item);
  return touched && tx.merge(earlier, await tx.grade(ctx, items, touched));
}

const sickness = (sick: Check[]): string => `It failed a health check: ${describeChecks(sick)}`;

/**
 * Takes out the few members that the failed checks name, which spares the others a second application. Returns them if
 * that cures the target. They are not to blame until they have failed without the others.
 */
async function dropSuspects(ctx: Context, batch: Attempt[], sick: Check[]): Promise<Attempt[] | undefined> {
  const suspects = suspectsAmong(ctx, batch, { checks: sick, victims: [] });
  const grave =
    sick.some(({ status }) => status === 'critical') || batch.some(({ applied }) => applied?.status === 'stopped');
  if (grave || suspects.length === 0 || 2 * suspects.length > batch.length) return undefined;
  try {
    return (await tx.takeOut(ctx, suspects)) && suspects;
  } catch (error) {
    if (error instanceof Outage) return undefined;
    throw error;
  }
}

/** Nothing unless the winners still pass beside the repairs. */
async function repairWithin(
  ctx: Context,
  winners: Attempt[],
  victims: Grade[],
  earlier: Grading,
): Promise<Repaired | undefined> {
  const plans = await plansFor(
    ctx,
    victims.map(({ item }) => item),
  );
  const done = plans && (await repair(ctx, plans, winners, earlier));
  return winners.every(succeeded) ? done : undefined;
}

async function onSickness(ctx: Context, batch: Attempt[], sick: Check[]): Promise<void> {
  const diagnostics = await tx.diagnose(ctx);
  const critical = sick.some(({ status }) => status === 'critical');
  const gentle = batch.every(
    ({ applied }) => applied?.undo && applied.resources.length && applied.status !== 'stopped',
  );
  await (gentle && !critical ? tx.putBack(ctx) : tx.restoreHead(ctx));
  // A target that is unwell without the change shows nothing about the change.
  if (['checkpoint', 'unwound'].includes(batch[0]?.reverted ?? '') && (await tx.health(ctx, 'reverted')).length > 0)
    return;

  const reason = sickness(sick);
  const [only, ...mates] = batch;
  const suspects = suspectsAmong(ctx, batch, { checks: sick, victims: [] });
  if (!only || mates.length > 0) return ctx.append(...split(bisect(batch, suspects), reason));
  const sign = criticalSign(recordOf(ctx.state, only.item), reason);
  ctx.append(
    { type: 'failed', attempt: only.attempt, triage: 'health_failure', reason, checks: sick, diagnostics },
    ...(critical ? [{ type: 'blocked' as const, blocker: sign, items: [] }] : []),
  );
}

async function onStopped(ctx: Context, batch: Attempt[], stopped: Attempt[]): Promise<void> {
  await tx.restoreHead(ctx);
  const reason = 'It hung or flooded its output, and was stopped';
  const [first] = batch;
  // Only the first member ran on a target that no batch-mate had touched.
  const charged = first && stopped.includes(first) ? [first] : [];
  const alone = stopped.filter((member) => member !== first).map((member) => [member]);
  ctx.append(
    ...charged.map(({ attempt }): Event => ({ type: 'failed', attempt, triage: 'stopped', reason })),
    ...split([batch.filter((member) => !stopped.includes(member)), ...alone], reason),
  );
}

async function onRegression(ctx: Context, winners: Attempt[], victims: Grade[]): Promise<void> {
  if (ctx.state.open) await tx.putBack(ctx);
  const known = victims.map(({ item }) => item).filter((item) => ctx.state.items.has(item));
  const without = known.length > 0 ? (await tx.grade(ctx, known, [])).grades : [];
  const drift = without.filter(({ item, verdict }) => known.includes(item) && !passes(verdict));
  if (drift.length > 0) return ctx.append({ type: 'drifted', grades: drift });

  const reason = `It broke ${describeVictims(ctx.state, victims)}`;
  const [only, ...mates] = winners;
  const names = victims.map(({ item }) => item);
  const suspects = suspectsAmong(ctx, winners, { checks: [], victims: names });
  if (!only || mates.length > 0) return ctx.append(...split(bisect(winners, suspects), reason));
  ctx.append({ type: 'failed', attempt: only.attempt, triage: 'regression', reason, victims: names });
}
