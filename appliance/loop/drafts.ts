/** The model's work, done in the background while the target is busy. */
import { Declined, messageOf, Outage } from '../errors.js';
import type { Blocker } from '../journal/events.js';
import { plain, runOf } from '../journal/state.js';
import type { ItemRecord } from '../journal/state.js';
import type { Completion, Model, Request } from '../model/model.js';
import { Roles, TooLong } from '../model/roles.js';
import type { Brief } from '../skill.js';
import * as blockers from './blockers.js';
import type { Context } from './context.js';
import { block } from './ladder.js';
import { minute } from '../limits.js';
import { closeBreakers, trip } from './recovery.js';
import { Semaphore } from '../support/semaphore.js';
import { think } from './think.js';

/** The model cannot be used at all: its weights are missing, say. */
class Unusable extends Error {}

export class Drafts {
  readonly items = new Set<string>();
  private readonly jobs = new Set<Promise<void>>();
  private readonly slots = new Semaphore();
  private cancellation = new AbortController();
  /** Something that a job could not deal with, such as a journal that cannot be written. */
  private fatal?: Error;

  constructor(private readonly ctx: Context) {}

  /** Takes the brief now, between attempts, and leaves the rest to the background. */
  async start(record: ItemRecord): Promise<void> {
    const { ctx } = this;
    const { model } = ctx.parts;
    const withheld = this.withheld(record);
    if (withheld || !model) return ctx.append(block(record, withheld ?? blockers.modelUnavailable('none is set up')));

    const start = { brief: await this.briefFor(record), basis: ctx.state.commits };
    const signal = AbortSignal.any([ctx.signal, this.cancellation.signal]);
    const roles = new Roles(this.watched(model), ctx.limits, ctx.random, signal, (call) =>
      ctx.append({ type: 'model_called', item: record.item.id, ...call }),
    );
    const job: Promise<void> = this.slots
      .use(async () => {
        const resting = (ctx.state.blockers.get('breaker:model')?.until ?? 0) > ctx.clock.now();
        if (signal.aborted || resting || this.withheld(record)) return;
        await think(ctx, roles, record, { ...start, signal }).catch((error: unknown) => {
          if (!signal.aborted) this.onError(record, error);
        });
      })
      .catch((error: unknown) => void (this.fatal ??= error as Error))
      .finally(() => {
        this.jobs.delete(job);
        this.items.delete(record.item.id);
      });
    this.jobs.add(job);
    this.items.add(record.item.id);
  }

  /** Resolves when some job ends, and says whether there was one. */
  async next(): Promise<boolean> {
    if (this.jobs.size === 0) return false;
    await Promise.race(this.jobs);
    return true;
  }

  throwIfFailed(): void {
    if (this.fatal) throw this.fatal;
  }

  async cancel(): Promise<void> {
    this.cancellation.abort();
    this.cancellation = new AbortController();
    await Promise.all(this.jobs);
  }

  private async briefFor({ item, attempts, budget }: ItemRecord): Promise<Brief> {
    const { ctx } = this;
    const { queue } = ctx.workspace;
    const brief = await ctx.useBrief(item.id);
    const setbacks = attempts.flatMap(({ digest, origin, change, applied, grade, failure }) =>
      applied && failure && budget.tried.has(digest)
        ? {
            origin,
            change,
            applied,
            grade,
            late: failure.triage === 'failed_proof',
            harmful: Boolean(failure.checks?.length),
          }
        : [],
    );
    if (!queue.rebrief || setbacks.length === 0) return brief;
    return (
      (await ctx.timed('brief', async (signal) => queue.rebrief?.(item.id, setbacks, signal, budget.drafts))) ?? brief
    );
  }

  private withheld(record: ItemRecord): Blocker | undefined {
    const { state, options, limits } = this.ctx;
    const { tokens } = runOf(state);
    const unavailable = state.blockers.get('model:unavailable');
    if (options.noModel) return blockers.modelWithheld(record);
    if (unavailable) return plain(unavailable);
    return tokens.prompt + tokens.completion >= limits.run_tokens ? blockers.tokensSpent : undefined;
  }

  private onError(record: ItemRecord, error: unknown): void {
    const { ctx } = this;
    const ofModel = error instanceof Unusable || (error instanceof Outage && error.service === 'model');
    if (error instanceof Outage) {
      const outages = trip(ctx, error);
      if (outages < ctx.limits.model_outages || !ofModel) return;
      if (error.retryMs !== undefined) {
        const detail = `The model did not answer for a while, and was tried again until it did or time ran out: ${error.message}`;
        return outages === ctx.limits.model_outages
          ? ctx.append({ type: 'warned', check: { name: 'model', status: 'warning', detail } })
          : undefined;
      }
    }
    if (error instanceof Declined) closeBreakers(ctx, (key) => key === 'breaker:model');
    const items = record.state === 'QUEUED' ? [record.item.id] : [];
    if (ofModel) {
      ctx.append({ type: 'blocked', blocker: blockers.modelUnavailable(messageOf(error)), items });
      closeBreakers(ctx, (key) => key === 'breaker:model', 'The model is given up for this run');
    } else if (items.length > 0) {
      const reason = error instanceof TooLong ? error.message : `No plan could be drafted: ${messageOf(error)}`;
      const hopeless = error instanceof Declined && error.always;
      ctx.append(block(record, hopeless ? blockers.deadLetter(record, error.reason) : blockers.mishap(record, reason)));
    }
  }

  /** The model with a time limit on each call, and with its errors told apart from the skill's. */
  private watched(model: Model): Model {
    const { ctx } = this;
    const guard = async <T>(signal: AbortSignal, call: (signal: AbortSignal) => Promise<T>): Promise<T> => {
      const late = new AbortController();
      const timer = setTimeout(() => late.abort(), ctx.limits.call_minutes * minute);
      try {
        return await call(AbortSignal.any([signal, late.signal]));
      } catch (error) {
        if (late.signal.aborted) throw new Outage('model', `It gave no answer in ${ctx.limits.call_minutes} minutes`);
        throw error instanceof Outage || error instanceof Declined ? error : new Unusable(messageOf(error));
      } finally {
        clearTimeout(timer);
      }
    };
    const complete = async (request: Request, signal: AbortSignal): Promise<Completion> => {
      const completion = await ctx.timed('model', () => guard(signal, (s) => model.complete(request, s)));
      closeBreakers(ctx, (key) => key === 'breaker:model');
      return completion;
    };
    return {
      complete,
      info: async (signal) => {
        const info = await guard(signal, (s) => model.info(s));
        this.slots.capacity = Math.max(1, info.sequences);
        const detail = info.warning && `${info.warning.reason} ${info.warning.cure}`;
        if (detail && !ctx.state.run?.warnings.has('model device'))
          ctx.append({ type: 'warned', check: { name: 'model device', status: 'warning', detail } });
        return info;
      },
      countTokens: (text, signal) => guard(signal, (s) => model.countTokens(text, s)),
      close: () => model.close(),
    };
  }
}
