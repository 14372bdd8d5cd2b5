import { Outage, messageOf } from '../errors.js';
import { holdsHarm } from '../journal/state.js';
import { findItem } from '../journal/views.js';
import { attempt } from './attempt.js';
import type { Context } from './context.js';
import type { Drafts } from './drafts.js';
import { findCulprit, withdraw } from './culprit.js';
import { contained, prepare, wake } from './ladder.js';
import { learn } from './learn.js';
import { minute } from '../limits.js';
import { decide } from './policy.js';
import type { Action } from './policy.js';
import { prove, survey } from './proof.js';
import { checkup, closeBreakers, waitOutOutage, prune, recover } from './recovery.js';

type Finish = Extract<Action, { type: 'finish' }>;

/** Actions whose success shows that the target and its checkpoints can be reached. */
const probes: Action['type'][] = ['attempt', 'checkup', 'findCulprit', 'prove', 'survey', 'withdraw'];

/** Fold, decide, act. Every action appends what it did, so a crash between any two lines loses nothing. */
export async function loop(ctx: Context, drafts: Drafts): Promise<Finish> {
  let last = ctx.clock.offset?.() ?? 0;
  for (;;) {
    ctx.signal.throwIfAborted();
    const offset = ctx.clock.offset?.() ?? 0;
    if (offset - last < -minute) ctx.append({ type: 'clock_stepped', ms: Math.round(offset - last) });
    last = offset;
    drafts.throwIfFailed();
    const state = ctx.parts.journal.refresh();
    // What a failed proof has found must be taken out first.
    if (ctx.parts.halted?.aborted && !state.run?.stopRequestedBy && !holdsHarm(state)) {
      ctx.append({ type: 'stop_requested', by: 'the roll-out' });
    }
    learn(ctx);
    const action = decide(state, ctx.clock.now(), ctx.limits, { drafting: drafts.items, sweeps: ctx.sweeps });
    if (action.type === 'finish') return action;
    try {
      await act(ctx, drafts, action);
      if (probes.includes(action.type)) closeBreakers(ctx, (key) => key !== 'breaker:model');
    } catch (error) {
      if (!(error instanceof Outage) || ctx.signal.aborted) throw error;
      waitOutOutage(ctx, error, action);
    }
  }
}

async function act(ctx: Context, drafts: Drafts, action: Exclude<Action, Finish>): Promise<void> {
  const onTarget = (work: (ctx: Context) => Promise<void>): Promise<void> => ctx.target.use(() => work(ctx));
  switch (action.type) {
    case 'note':
      return ctx.append(...action.events);
    case 'wait':
      for (const item of [...drafts.items].slice(0, 1)) ctx.step('model', item);
      if (await drafts.next()) return;
      // In short naps, since a request to stop comes through the journal.
      return ctx.clock.sleep(Math.min(2000, Math.max(0, (action.until ?? 0) - ctx.clock.now())), ctx.signal);
    case 'defer':
      await drafts.cancel();
      return ctx.append({ type: 'blocked', blocker: action.blocker, items: action.items });
    case 'prepare':
      ctx.step('brief', action.record.item.id);
      return onTarget(() => contained(ctx, action.record, () => prepare(ctx, action.record)));
    case 'draft':
      return onTarget(() => contained(ctx, action.record, () => drafts.start(action.record)));
    case 'attempt':
      return onTarget(() => attempt(ctx, ctx.ladder.sorted?.(action.batch) ?? action.batch));
    case 'wake':
      if (ctx.sweeps === 0) scope(ctx);
      return onTarget(wake);
    case 'survey':
      return ctx.append({ type: 'surveyed', purpose: 'opening', grading: await survey(ctx), subject: ctx.subject });
    default:
      return onTarget({ recover, checkup, prune, findCulprit, withdraw, prove }[action.type]);
  }
}

/** Turns the names that the run was given into ids, and refuses an unknown one before anything is changed. */
function scope(ctx: Context): void {
  if (!ctx.options.only?.length) return;
  try {
    ctx.options = { ...ctx.options, only: ctx.options.only.map((name) => findItem(ctx.state, name).item.id) };
  } catch (error) {
    // A run that could be resumed would bring its wrong name along.
    const reason = messageOf(error);
    if (!ctx.state.run?.baseline) ctx.append({ type: 'run_ended', outcome: 'abandoned', reason });
    ctx.append({ type: 'run_refused', reason });
    throw error;
  }
  ctx.append({ type: 'scoped', only: ctx.options.only ?? [] });
}
