/** The steps that attempts, proofs and withdrawals are made of. Each one journals what it did. */
import { messageOf, Outage } from '../errors.js';
import type { Event, EventOf, Tier } from '../journal/events.js';
import { failing } from '../journal/state.js';
import type { Attempt, State } from '../journal/state.js';
import type { Applied, Check, Grade, Grading } from '../skill.js';
import type { Context } from './context.js';
import { type WayBack, presentWay, restore } from './way-back.js';

/** The journal's id is in the name, so that no other journal's checkpoint is ever taken for an orphan. */
export function checkpointPrefix(state: State): string {
  return `stigwright-${state.journal}-`;
}

export async function save(ctx: Context): Promise<string> {
  // The random part keeps the name apart from one that was being saved when the process died.
  const own = `${ctx.state.seq}-${Math.floor(ctx.random() * 36 ** 3).toString(36)}`;
  const name = `${checkpointPrefix(ctx.state)}${own}`;
  await ctx.timed('checkpoint', (signal) => presentWay(ctx).checkpoints(ctx.workspace).save(name, signal));
  ctx.saved.add(name);
  return name;
}

/** Records the intent to change the target, once there is a checkpoint of it as it is. */
export async function begin(ctx: Context, work: EventOf<'began'>['work'], attempts: Attempt[] = []): Promise<void> {
  if (!ctx.fresh) ctx.append({ type: 'checkpointed', checkpoint: await save(ctx) });
  ctx.fresh = true;
  ctx.append({ type: 'began', work, attempts: idsOf(attempts) });
}

export function idsOf(attempts: Attempt[]): number[] {
  return attempts.map(({ attempt }) => attempt);
}

export function touchedBy(attempts: Attempt[]): string[] {
  return [...new Set(attempts.flatMap(({ applied }) => applied?.resources ?? []))];
}

export async function apply(ctx: Context, attempts: Attempt[]): Promise<Applied[]> {
  const tasks = attempts.map(({ item, change }) => ({ item, change }));
  const results = await ctx.timed('apply', (signal) => ctx.workspace.executor.apply(tasks, signal));
  if (results.length !== tasks.length) throw new Error(`The skill answered ${results.length} of ${tasks.length} tasks`);
  return results;
}

export async function applyAll(ctx: Context, attempts: Attempt[]): Promise<void> {
  const results = await apply(ctx, attempts);
  ctx.append(...results.map((applied, i): Event => ({ type: 'applied', attempt: attempts[i]?.attempt ?? 0, applied })));
}

/** Returns the checks that failed. */
export async function health(ctx: Context, when: EventOf<'checked'>['when']): Promise<Check[]> {
  const checks = await ctx.timed('health', (signal) => ctx.workspace.evaluator.health(signal));
  ctx.append({ type: 'checked', when, checks });
  return failing(checks);
}

/** A target that is too broken to explain itself must still be reverted. */
export async function diagnose(ctx: Context): Promise<string> {
  try {
    return await ctx.timed('health', (signal) => ctx.workspace.evaluator.diagnose(signal));
  } catch (error) {
    ctx.signal.throwIfAborted();
    return `No diagnostics could be collected: ${messageOf(error)}`;
  }
}

export async function grade(ctx: Context, items: string[], touched: string[]): Promise<Grading> {
  const first = await ctx.timed('grade', (signal) => ctx.workspace.evaluator.grade(items, touched, signal));
  const grading = await settle(ctx, first, items);
  ctx.append({ type: 'graded', grading });
  return grading;
}

/** Grades once more whatever is inconclusive or missing. What then still has no grade is inconclusive. */
export async function settle(ctx: Context, first: Grading, expected: string[]): Promise<Grading> {
  const unknown = (item: string): Grade => ({ item, verdict: 'inconclusive', unmet: [], basis: 'no grade' });
  const grades = new Map([...expected.map(unknown), ...first.grades].map((grade) => [grade.item, grade]));
  const unsure = [...grades.values()].filter(({ verdict }) => verdict === 'inconclusive').map(({ item }) => item);
  const regrade = (): Promise<Grading> =>
    ctx.timed('grade', (signal) => ctx.workspace.evaluator.grade(unsure, [], signal));
  const grading = unsure.length === 0 ? first : merge({ ...first, grades: [...grades.values()] }, await regrade());
  return ctx.ladder.staged?.(grading) ?? grading;
}

/** The later grade of an item stands. */
export function merge(first: Grading, second: Grading): Grading {
  const items = new Map([...first.items, ...second.items].map((item) => [item.id, item]));
  const grades = new Map([...first.grades, ...second.grades].map((grade) => [grade.item, grade]));
  return { items: [...items.values()], grades: [...grades.values()], artifacts: first.artifacts };
}

/** Takes one change out from under the others. `intact`: it could not, and the target is as it was. */
export async function takeBack(
  ctx: Context,
  attempt: Attempt,
): Promise<{ applied: Applied } | { blockedBy: string[]; intact: boolean }> {
  const { applied } = attempt;
  if (!applied?.resources.length) return { blockedBy: [], intact: true };
  const result = await ctx.timed('revert', (signal) => ctx.workspace.revert.takeBack(applied, signal));
  if (!('applied' in result)) return { ...result, intact: true };
  if (result.applied.status !== 'ok') return { blockedBy: result.applied.resources, intact: false };
  ctx.append({ type: 'taken_back', attempt: attempt.attempt, applied: result.applied });
  return result;
}

/** Takes these members out from under the rest. Returns what that touched, or nothing unless the target is then healthy. */
export async function takeOut(ctx: Context, members: Attempt[]): Promise<string[] | undefined> {
  const dirty = members.filter(({ applied }) => applied?.resources.length).reverse();
  const touched = new Set(touchedBy(dirty));
  for (const member of dirty) {
    const result = await takeBack(ctx, member);
    if (!('applied' in result)) return undefined;
    for (const resource of result.applied.resources) touched.add(resource);
  }
  return (await health(ctx, 'after')).length > 0 ? undefined : [...touched];
}

/** The sure tier: ends the open transaction at the committed checkpoint. */
export async function restoreHead(ctx: Context, way?: WayBack): Promise<void> {
  reverted(ctx, await restore(ctx, ctx.state.head, way));
}

/** Ends the open attempt by the cheapest tier that leaves the target as it was, and healthy. */
export async function putBack(ctx: Context): Promise<void> {
  const members = ctx.state.open?.attempts ?? [];
  const applied = members.flatMap(({ applied }) => (applied?.resources.length ? [applied] : []));
  const intact = members.every((member) => !member.reverted);
  if (applied.length > 0 && !(intact && (await undone(ctx, applied)))) return restoreHead(ctx);
  await keep(ctx, applied.length > 0 ? 'undo' : 'none');
}

/** Ends the open transaction on a target that is healthy, and as it was when the transaction began. */
export async function keep(ctx: Context, tier: 'none' | 'undo'): Promise<void> {
  await ctx.workspace.checkpoint.confirm?.(ctx.signal);
  reverted(ctx, tier);
}

async function undone(ctx: Context, applied: Applied[]): Promise<boolean> {
  try {
    if (!(await ctx.timed('revert', (signal) => ctx.workspace.revert.undo(applied, signal)))) return false;
    return failing(await ctx.timed('health', (signal) => ctx.workspace.evaluator.health(signal))).length === 0;
  } catch (error) {
    if (error instanceof Outage) return false;
    throw error;
  }
}

function reverted(ctx: Context, tier: Tier): void {
  ctx.append({ type: 'reverted', tier, checkpoint: ctx.state.head ?? '' });
}
