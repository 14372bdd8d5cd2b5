/** A fix from another appliance is only a plan that someone else wrote: nothing that its file says of it is believed. */
import type { ItemRecord } from '../journal/state.js';
import type { Json } from '../skill.js';
import type { Context } from './context.js';
import type { Rung } from './ladder.js';
import { asRepeat } from './repeats.js';

interface Offer {
  body: Json;
  /** The import that brought it. */
  source: string;
  attempts: ItemRecord['attempts'];
}

function offer(ctx: Context, { item, attempts, refusals }: ItemRecord): Offer | undefined {
  const fix = ctx.options.noMemory ? undefined : ctx.parts.memory.importedFor(ctx.subject.environment, item);
  if (!fix?.imported) return undefined;
  const source = fix.imported;
  if (refusals.some((refusal) => refusal.source === source)) return undefined;
  return { body: fix.change.body, source, attempts: attempts.filter((attempt) => attempt.source === source) };
}

export function newlyImported(ctx: Context, record: ItemRecord): boolean {
  return offer(ctx, record)?.attempts.length === 0;
}

/** The skill reviews it as it does the model's plans, and writes the text that an approver reads. */
export async function imported(ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
  const { id: item } = record.item;
  const fix = offer(ctx, record);
  if (!fix || fix.attempts.some(({ digest }) => record.budget.tried.has(digest))) return undefined;
  const { body, source } = fix;
  const credit = `Imported from ${source}`;
  const review = await ctx.workspace.queue.review(item, body, ctx.signal, await ctx.brief(item));
  const result = ('change' in review && asRepeat(ctx, record, review.change)) || review;
  if ('change' in result) {
    return { origin: 'imported', source, change: { ...result.change, text: `${credit}\n${result.change.text}` } };
  }
  const { refused, reason } = result;
  ctx.append({
    type: 'plan_refused',
    item,
    refused: `imported, and ${refused}`,
    reason,
    reply: credit,
    last: false,
    source,
  });
  return undefined;
}
