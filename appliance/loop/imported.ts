/** A fix from another appliance is only a plan that someone else wrote: nothing that its file says of it is believed. */
import type { ItemRecord } from '../journal/state.js';
import type { Json } from '../skill.js';
import type { Context } from './context.js';
import type { Rung } from './ladder.js';

interface Offer {
  body: Json;
  /** Heads the change's text, and so tells the item's attempts with this fix from its others. */
  credit: string;
  attempts: ItemRecord['attempts'];
}

function offer(ctx: Context, { item, attempts, refusals }: ItemRecord): Offer | undefined {
  const fix = ctx.options.noMemory ? undefined : ctx.parts.memory.importedFor(ctx.subject.environment, item);
  if (!fix) return undefined;
  const credit = `Imported from ${fix.imported}`;
  if (refusals.some(({ reply }) => reply === credit)) return undefined;
  return { body: fix.change.body, credit, attempts: attempts.filter(({ change }) => change.text.startsWith(credit)) };
}

export function newlyImported(ctx: Context, record: ItemRecord): boolean {
  return offer(ctx, record)?.attempts.length === 0;
}

/** The skill reviews it as it does the model's plans, and writes the text that an approver reads. */
export async function imported(ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
  const { id: item } = record.item;
  const fix = offer(ctx, record);
  if (!fix || fix.attempts.some(({ digest }) => record.budget.tried.has(digest))) return undefined;
  await ctx.brief(item);
  const review = await ctx.workspace.queue.review(item, fix.body, ctx.signal);
  if ('change' in review) {
    return { origin: 'imported', change: { ...review.change, text: `${fix.credit}\n${review.change.text}` } };
  }
  const refused = `imported, and ${review.refused}`;
  ctx.append({ type: 'plan_refused', item, refused, reason: review.reason, reply: fix.credit, last: false });
  return undefined;
}
