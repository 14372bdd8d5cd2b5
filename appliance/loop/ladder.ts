/** Finds each item's next change, cheapest rung first, or what stands in its way. */
import { messageOf, Outage } from '../errors.js';
import type { Blocker, Event, Proposal } from '../journal/events.js';
import { digestOf } from '../journal/fold/attempts.js';
import { passes, recordOf } from '../journal/state.js';
import type { Attempt, BlockerRecord, ItemRecord } from '../journal/state.js';
import type { Brief, Change, Grading, Origin, Subject } from '../skill.js';
import * as blockers from './blockers.js';
import type { Context } from './context.js';
import { imported, newlyImported } from './imported.js';
import { minute } from '../limits.js';
import { asRepeat } from './repeats.js';
import { lacksConsent } from './use.js';

export interface Rung {
  origin: Origin;
  change: Change;
  source?: Proposal['source'];
}

/** Where a run's changes come from: `usualLadder` finds them, and a `Script` repeats those of a rehearsal. */
export interface Ladder {
  /** Its changes were approved as a set, which also says which of them cannot be undone. */
  ownApprovals: boolean;
  /** The first change that is at hand without a look at the target, and has not failed. */
  ready(ctx: Context, record: ItemRecord): Promise<Rung | undefined>;
  /** Why no more changes are tried for the item, if that is so. It may journal a warning. */
  hopeless?(ctx: Context, record: ItemRecord, ready: Rung | undefined): Blocker | undefined;
  /** What is tried next, or why nothing is. Nothing at all means that the model is asked. */
  next(ctx: Context, record: ItemRecord, ready: Rung | undefined): Promise<Rung | Blocker | undefined>;
  /** For an item that a change has just broken. */
  repair(ctx: Context, record: ItemRecord): Promise<Rung | undefined>;
  /** Refuses a target that its changes are not for. */
  requireLike?(subject: Subject): void;
  /** These two give it an order of its own: of the stages, and within a batch. */
  staged?(grading: Grading): Grading;
  sorted?(batch: Attempt[]): Attempt[];
}

export const usualLadder: Ladder = { ownApprovals: false, ready: readyMade, hopeless, next: firstRung, repair };

export function block(record: ItemRecord, blocker: Blocker): Event {
  return { type: 'blocked', blocker, items: [record.item.id] };
}

/** An error that concerns one item blocks that item, and not the run. */
export async function contained(ctx: Context, record: ItemRecord, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof Outage || ctx.signal.aborted) throw error;
    ctx.append(block(record, blockers.mishap(record, `It could not be worked on: ${messageOf(error)}`)));
  }
}

export async function prepare(ctx: Context, record: ItemRecord): Promise<void> {
  const standing = await standingBlocker(ctx, record);
  if (standing) return ctx.append(block(record, standing));

  const { ladder } = ctx;
  const ready = await ladder.ready(ctx, record);
  const next = ladder.hopeless?.(ctx, record, ready) ?? (await ladder.next(ctx, record, ready));
  if (!next) return ctx.append({ type: 'needs_model', item: record.item.id });
  ctx.append(...('change' in next ? propose(ctx, record, next) : [block(record, next)]));
}

function hopeless(ctx: Context, record: ItemRecord, ready: Rung | undefined): Blocker | undefined {
  const conflict = ready?.origin === 'operator' ? undefined : blockers.realConflict(record);
  if (conflict) return conflict;
  const sign = signOf(ctx, record);
  if (sign?.level === 'BLOCK' && !isNew(record, ready) && !newlyImported(ctx, record)) return sign;
  if (sign && !ctx.state.blockers.has(sign.key)) ctx.append({ type: 'blocked', blocker: sign, items: [] });
  return undefined;
}

export function propose(ctx: Context, record: ItemRecord, rung: Rung & Partial<Proposal>): Event[] {
  const { lastAttempt, commits } = ctx.state;
  const event: Event = { type: 'proposed', attempt: lastAttempt + 1, item: record.item.id, basis: commits, ...rung };
  const held = heldBack(ctx, record, rung);
  return held ? [event, block(record, held)] : [event];
}

/** What a person must say before this change is made. */
export function heldBack(ctx: Context, record: ItemRecord, rung: Rung): Blocker | undefined {
  if (ctx.ladder.ownApprovals) return undefined;
  const unapproved = blockers.mustBeApproved(ctx.options.approval, rung.origin);
  return lacksConsent(ctx, record, rung.change) ?? (unapproved ? blockers.approval(record, rung.origin) : undefined);
}

/** What keeps an item from being worked on, whatever the fix. */
export async function standingBlocker(ctx: Context, record: ItemRecord): Promise<Blocker | undefined> {
  const obstacle = await ctx.workspace.queue.obstacle(record.item.id, ctx.signal);
  if (obstacle) return { ...obstacle, kind: 'obstacle', scope: 'item' };
  const decision = ctx.state.changeSet?.decisions.get(record.item.id);
  if (decision?.approved === false) return blockers.rejectedChange(record, decision);
  if (record.grade.verdict === 'inconclusive') return blockers.inconclusive;
  const rival = record.item.conflicts.find((id) => passes(ctx.state.items.get(id)?.grade.verdict));
  return rival === undefined ? undefined : blockers.conflict(record, recordOf(ctx.state, rival));
}

/** The first of the operator's, the proven and the upstream fix that has not failed yet. */
async function readyMade(ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
  const { item, budget } = record;
  const { noMemory, noUpstream } = ctx.options;
  const { operator, upstream } = await ctx.workspace.queue.fixes(item.id, ctx.signal);
  // An operator who writes the same in other words means it to be tried.
  if (operator && !budget.tried.has(digestOf(operator))) return { origin: 'operator', change: operator };
  const rungs: [Origin, Change | undefined][] = [
    ['proven', noMemory ? undefined : ctx.parts.memory.fixFor(ctx.subject.environment, item)],
    ['upstream', noUpstream ? undefined : upstream],
  ];
  for (const [origin, change] of rungs) if (change && !asRepeat(ctx, record, change)) return { origin, change };
  return undefined;
}

async function firstRung(
  ctx: Context,
  record: ItemRecord,
  ready: Rung | undefined,
): Promise<Rung | Blocker | undefined> {
  if (ready && ready.origin !== 'upstream') return ready;
  if (isUndoneAtProof(record)) return ready ?? imported(ctx, record);
  const better = (await adapted(ctx, record)) ?? (ready && (await shortcut(ctx, record)));
  const rung = better ?? ready ?? (await imported(ctx, record));
  if (rung) return rung;
  const last = await derived(ctx, record, (id) => ctx.brief(id));
  if (!last || !asRepeat(ctx, record, last.change)) return last;
  // The derived plan would do just what another fix did, so the two agree on what the check demands.
  return record.budget.tried.has(digestOf(last.change)) ? undefined : blockers.unavoidableHarm(record);
}

/** Two changes passed and were gone after a restart. Something undoes them, and each further variant would cost a restart. */
function isUndoneAtProof({ attempts, budget }: ItemRecord): boolean {
  return attempts.filter(({ digest, triage }) => triage === 'failed_proof' && budget.tried.has(digest)).length >= 2;
}

/** Its brief is of the target with the change that broke the item, so it is not kept. */
async function repair(ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
  const ready = await readyMade(ctx, record);
  if (ready && ready.origin !== 'upstream') return ready;
  const rung = (await adapted(ctx, record)) ?? ready ?? (await derived(ctx, record, (id) => ctx.freshBrief(id)));
  return rung && !asRepeat(ctx, record, rung.change) ? rung : undefined;
}

async function adapted(ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
  const { queue } = ctx.workspace;
  if (!queue.adapted || ctx.options.noUpstream) return undefined;
  const change = await ctx.timed('brief', async (signal) => queue.adapted?.(record.item.id, signal));
  return change && !asRepeat(ctx, record, change) ? { origin: 'derived', change } : undefined;
}

/** In a small run the time saved is not worth leaving the publisher's own fix. */
async function shortcut(ctx: Context, { item, budget }: ItemRecord): Promise<Rung | undefined> {
  const { queue } = ctx.workspace;
  const size = ctx.options.only?.length || ctx.state.items.size;
  if (!queue.shortcut || size < ctx.limits.shortcut_items || budget.tried.size > 0) return undefined;
  const change = await ctx.timed('brief', async (signal) => queue.shortcut?.(item.id, signal));
  return change && { origin: 'derived', change };
}

async function derived(
  ctx: Context,
  record: ItemRecord,
  briefOf: (id: string) => Promise<Brief>,
): Promise<Rung | undefined> {
  // With both withheld, the operator means their own fixes and no others.
  if (ctx.options.noModel && ctx.options.noUpstream) return undefined;
  const brief = await briefOf(record.item.id);
  if (brief.derived === undefined) return undefined;
  const review = await ctx.workspace.queue.review(record.item.id, brief.derived, ctx.signal, brief);
  return 'change' in review ? { origin: 'derived', change: review.change } : undefined;
}

function isNew(record: ItemRecord, rung: Rung | undefined): boolean {
  const digest = rung && digestOf(rung.change);
  if (digest === undefined || record.forgotten?.digests.has(digest)) return false;
  return !record.attempts.some((attempt) => attempt.digest === digest);
}

function signOf({ limits, clock, state }: Context, record: ItemRecord): Blocker | undefined {
  const until =
    state.blockers.get(`sign:${record.item.id}`)?.until ?? clock.now() + limits.sign_window_minutes * minute;
  if (record.repeats >= limits.gutter_failures) return blockers.sign(record, 'BLOCK', until);
  return record.repeats >= limits.warning_failures ? blockers.sign(record, 'WARNING', until) : undefined;
}

/** Puts back in the queue each blocked item whose wake condition has come true. */
export async function wake(ctx: Context): Promise<void> {
  for (const blocker of [...ctx.state.blockers.values()]) {
    const records = [...blocker.items].map((id) => recordOf(ctx.state, id)).filter((record) => record.inScope);
    if (records.length === 0 || blocker.kind === 'deferred' || blocker.scope !== 'item') continue;
    if (blocker.kind === 'external' && (await ctx.workspace.queue.cleared(blocker.key, ctx.signal))) {
      ctx.append({ type: 'unblocked', key: blocker.key, reason: 'What it waited for has come true' });
      continue;
    }
    for (const record of records) {
      await contained(ctx, record, async () => {
        const reason = await reasonToWake(ctx, record, blocker);
        if (reason) ctx.append({ type: 'woken', item: record.item.id, reason });
      });
    }
  }
  ctx.sweeps++;
}

export async function reasonToWake(
  ctx: Context,
  record: ItemRecord,
  blocker: BlockerRecord,
): Promise<string | undefined> {
  const standing = await standingBlocker(ctx, record);
  if (blocker.kind === 'obstacle' || blocker.kind === 'dependency') {
    const same = standing?.key === blocker.key && standing.reason === blocker.reason;
    return same ? undefined : 'What stood in its way has changed';
  }
  if (standing?.kind === 'obstacle') return 'Something else now stands in its way';
  if (blocker.kind === 'undone' && ctx.options.only?.includes(record.item.id)) return 'It was asked for by name';
  if (ctx.ladder.ownApprovals && blocker.kind === 'approval') return 'A change set is being applied';
  const rung = await ctx.ladder.ready(ctx, record);
  const personDecides = blocker.kind === 'undone' || blocker.kind === 'harm';
  if (personDecides && rung?.origin !== 'operator') return undefined;
  if (isNew(record, rung)) return `There is a new ${rung?.origin} fix`;
  return !personDecides && newlyImported(ctx, record) ? 'There is a new imported fix' : undefined;
}
