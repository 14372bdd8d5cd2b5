/** Gives an item that another's change has broken its own fix, so that the change can stay. No model is asked. */
import { digestOf } from '../journal/fold/attempts.js';
import { attemptOf } from '../journal/state.js';
import type { Attempt, ItemRecord } from '../journal/state.js';
import type { Grading } from '../skill.js';
import type { Context } from './context.js';
import { type Rung, heldBack, propose, standingBlocker } from './ladder.js';
import * as tx from './transaction.js';
import { regressions, succeeded, touchedAny } from './triage.js';

type Plan = { record: ItemRecord; rung: Rung };

export interface Repaired {
  repairs: Attempt[];
  grading: Grading;
}

/** Nothing unless each of the items has a fix that may be made. */
export async function plansFor(ctx: Context, items: string[]): Promise<Plan[] | undefined> {
  const plans: Plan[] = [];
  for (const item of items) {
    const record = ctx.state.items.get(item);
    const rung = record?.inScope && !(await standingBlocker(ctx, record)) && (await ctx.ladder.repair(ctx, record));
    if (!rung || heldBack(ctx, record, rung)) return undefined;
    plans.push({ record, rung });
  }
  return plans;
}

/**
 * Adds the repairs to the open attempt, and returns them only if all pass and nothing else has regressed. `causes` are
 * the changes that may have done the harm.
 */
export async function repair(
  ctx: Context,
  plans: Plan[],
  causes: Attempt[],
  earlier: Grading,
): Promise<Repaired | undefined> {
  const first = await carryOut(ctx, plans, causes, earlier, []);
  const done = first && (first.repairs.every(succeeded) ? first : await secondTry(ctx, first, causes));
  if (!done?.repairs.every(succeeded)) return undefined;
  return regressions(ctx.state, done.grading, []).length === 0 ? done : undefined;
}

/** The grade of a fix may show what it lacked, and the skill then has a better one. */
async function secondTry(ctx: Context, first: Repaired, causes: Attempt[]): Promise<Repaired | undefined> {
  const failed = first.repairs.filter((one) => !succeeded(one));
  const touched = await tx.takeOut(ctx, failed);
  const plans =
    touched &&
    (await plansFor(
      ctx,
      failed.map(({ item }) => item),
    ));
  if (!plans || plans.some(({ rung }) => failed.some(({ digest }) => digest === digestOf(rung.change))))
    return undefined;
  const second = await carryOut(ctx, plans, causes, first.grading, touched);
  return second && { ...second, repairs: [...first.repairs.filter((one) => !failed.includes(one)), ...second.repairs] };
}

async function carryOut(
  ctx: Context,
  plans: Plan[],
  causes: Attempt[],
  earlier: Grading,
  touched: string[],
): Promise<Repaired | undefined> {
  const repairs = plans.map(({ record, rung }) => {
    ctx.append(...propose(ctx, record, { ...rung, repairs: tx.idsOf(causes) }));
    return attemptOf(ctx.state, ctx.state.lastAttempt);
  });
  await tx.applyAll(ctx, repairs);
  if ((await tx.health(ctx, 'after')).length > 0 || repairs.some(({ applied }) => applied?.status === 'stopped')) {
    await tx.restoreHead(ctx);
    return undefined;
  }
  const items = repairs.map(({ item }) => item);
  const grading = await tx.grade(ctx, items, [...new Set([...touched, ...tx.touchedBy(repairs)])]);
  return { repairs, grading: tx.merge(earlier, grading) };
}

/**
 * Repairs what a proof found broken, which costs one more proof, where a search costs several restarts and a good fix.
 * An item that has been repaired since the last proof, and is broken again, is left to the search.
 */
export async function repairAfterProof(ctx: Context, victims: string[]): Promise<boolean> {
  const ledger = [...ctx.state.ledger];
  const causes = ledger.filter(({ repairs }) => !repairs);
  if (causes.length === 0 || ledger.some(({ item, repairs }) => repairs && victims.includes(item))) return false;
  const plans = await plansFor(ctx, victims);
  if (!plans) return false;
  await tx.begin(ctx, 'attempt');
  const done = await repair(ctx, plans, causes, { items: [], grades: [], artifacts: {} });
  // One that changed nothing cannot make the next restart end differently.
  if (!done?.repairs.every(touchedAny)) {
    if (ctx.state.open) await tx.putBack(ctx);
    return false;
  }
  const checkpoint = await tx.save(ctx);
  ctx.append(
    { type: 'committed', attempts: tx.idsOf(done.repairs), checkpoint, grading: done.grading },
    { type: 'trouble_closed', finding: 'repaired' },
  );
  return true;
}
