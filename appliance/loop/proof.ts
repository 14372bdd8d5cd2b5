/** FIXED is earned here: a restart, the health checks, a survey of everything, and on a clone its ordinary days. */
import { Refusal } from '../errors.js';
import { failing } from '../journal/state.js';
import type { State } from '../journal/state.js';
import type { Check, Grade, Grading, OrdinaryDays } from '../skill.js';
import { siteCommandFailed } from './blockers.js';
import { heedComplaints } from './complaints.js';
import type { Context } from './context.js';
import * as tx from './transaction.js';
import { describeVictims } from './triage.js';
import { whyNoRestart } from './use.js';

export async function prove(ctx: Context): Promise<void> {
  if (await heedComplaints(ctx, true)) return;
  const booted = await bootedSince(ctx);
  const refusal = booted ? undefined : ((await whyNoRestart(ctx)) ?? (await beforeRestart(ctx)));
  if (refusal) return defer(ctx, refusal);
  await tx.begin(ctx, 'proof');
  const checks = await restart(ctx, booted);
  if (checks.length === 0 && !booted) await afterRestart(ctx);
  if (checks.length > 0) {
    return ctx.append({ type: 'trouble_found', checks, victims: [], diagnostics: await tx.diagnose(ctx) });
  }
  const grading = await secondLook(ctx, await survey(ctx, listedIn(ctx.state)));
  if (await heedComplaints(ctx, true)) return tx.keep(ctx, 'none');
  const victims = lateRegressions(ctx.state, grading);
  const days = victims.length === 0 ? await ordinaryDays(ctx, awaitingProof(ctx.state)) : undefined;
  const lasting = tx.merge(grading, { items: [], grades: days?.grades ?? [], artifacts: {} });
  ctx.append({ type: 'surveyed', purpose: 'proof', grading: lasting, subject: ctx.subject });
  if (days) ctx.append({ type: 'days_passed', tried: days.tried, untried: days.untried });

  const harms = failing(days?.checks ?? []);
  if (harms.length > 0)
    return ctx.append({ type: 'trouble_found', checks: harms, victims: [], diagnostics: '', inDays: true });
  if (victims.length === 0) return ctx.append({ type: 'proof_ended', checkpoint: await tx.save(ctx) });
  const diagnostics = describeVictims(ctx.state, victims);
  ctx.append({ type: 'trouble_found', checks: [], victims: victims.map(({ item }) => item), diagnostics });
}

export async function ordinaryDays(ctx: Context, items: string[]): Promise<OrdinaryDays | undefined> {
  const { evaluator } = ctx.workspace;
  return evaluator.ordinaryDays && ctx.timed('health', async (signal) => evaluator.ordinaryDays?.(items, signal));
}

function awaitingProof(state: State): string[] {
  return [...state.items.values()].filter((record) => record.state === 'AWAITING_PROOF').map(({ item }) => item.id);
}

function listedIn(state: State): string[] {
  return [...state.items.values()].filter((record) => record.listed).map(({ item }) => item.id);
}

/** Whether a target in service has been restarted since its latest change, by us or by anyone. */
export async function bootedSince({ state, workspace, signal }: Context): Promise<Check | undefined> {
  const now = state.changedInBoot && (await workspace.evaluator.boot?.(signal));
  if (!now || now === state.changedInBoot) return undefined;
  return {
    name: 'reboot',
    status: 'ok',
    detail: `The target has booted since its last change, with the boot id ${now}.`,
  };
}

/** Returns what went wrong with the site's command, if anything did. */
async function beforeRestart(ctx: Context): Promise<string | undefined> {
  const failure = await ctx.parts.reboots?.announce('before', ctx.signal);
  if (failure)
    ctx.append({
      type: 'blocked',
      blocker: siteCommandFailed(`The target was not restarted, since ${failure}`),
      items: [],
    });
  return failure;
}

async function afterRestart(ctx: Context): Promise<void> {
  const failure = await ctx.parts.reboots?.announce('after', ctx.signal);
  if (failure)
    ctx.append({
      type: 'blocked',
      blocker: siteCommandFailed(`The target is healthy after its restart, but ${failure}`),
      items: [],
    });
}

/** The survey shows what the changes have done so far, and finds those that did not hold. */
async function defer(ctx: Context, reason: string): Promise<void> {
  const grading = await survey(ctx, listedIn(ctx.state));
  ctx.append({ type: 'surveyed', purpose: 'proof', grading, subject: ctx.subject }, { type: 'proof_deferred', reason });
}

/** Restarts the target, where it can be and has not `booted`, and checks its health. Returns the checks that failed. */
export async function restart(ctx: Context, booted?: Check): Promise<Check[]> {
  const { evaluator } = ctx.workspace;
  ctx.restarted ||= !booted;
  const check = booted ?? (await ctx.timed('restart', async (signal) => evaluator.restart?.(signal)));
  if (check) ctx.append({ type: 'restarted', check });
  if (check && failing([check]).length > 0) return [check];
  if ((await tx.health(ctx, 'after')).length === 0) return [];
  // A service that is slow to start must not set off a search for a culprit, which costs many restarts.
  await ctx.clock.sleep(check ? ctx.limits.settle_seconds * 1000 : 0, ctx.signal);
  return tx.health(ctx, 'after');
}

/** A grader that gives no verdict on most things is broken, and its silence must not be held against the fixes. */
export async function survey(ctx: Context, expected: string[] = []): Promise<Grading> {
  const once = (): Promise<Grading> => ctx.timed('survey', (signal) => ctx.workspace.evaluator.survey(signal));
  const mute = ({ grades }: Grading): boolean =>
    2 * grades.filter(({ verdict }) => verdict === 'inconclusive').length > grades.length;
  let grading = await once();
  if (mute(grading)) grading = await once();
  if (!mute(grading)) return tx.settle(ctx, grading, expected);
  const detail = grading.grades.find(({ verdict }) => verdict === 'inconclusive')?.unmet[0];
  throw new Refusal(
    `Two surveys in a row gave no verdict on most items${detail ? `: ${detail}` : '.'}`,
    'See why the grader fails on the target (it may lack memory or disk space), and run again.',
  );
}

/** A survey loads a target that has just started, and an answer that came late must not set off a search either. */
async function secondLook(ctx: Context, grading: Grading): Promise<Grading> {
  const victims = lateRegressions(ctx.state, grading).map(({ item }) => item);
  if (victims.length === 0) return grading;
  const { grades } = await ctx.timed('grade', (signal) => ctx.workspace.evaluator.grade(victims, [], signal));
  const recovered = grades.filter(({ item, verdict }) => verdict === 'pass' && victims.includes(item));
  return tx.merge(grading, { items: [], grades: recovered, artifacts: {} });
}

function lateRegressions(state: State, grading: Grading): Grade[] {
  return grading.grades.filter(({ item, verdict }) => {
    const before = state.proven?.grades.get(item)?.verdict;
    const broken = verdict === 'fail' || verdict === 'pending';
    return broken && (before === 'pass' || (before === undefined && !state.items.has(item)));
  });
}
