/**
 * Notices that a target is in service, and says what is then not allowed. It holds for as long as the run lasts.
 * How such a target goes back is in ./way-back.js.
 */
import type { Blocker } from '../journal/events.js';
import type { ItemRecord } from '../journal/state.js';
import type { Change } from '../skill.js';
import { irreversible } from './blockers.js';
import type { Context } from './context.js';
import { minute } from '../limits.js';

/** How far back a run looks as it begins. */
export const RECENT_MS = 10 * minute;
/** A checkpoint is journalled only once it has been saved, which takes time. */
const SAVING_MS = 2 * minute;

export function ageOf({ clock, state }: Context, checkpoint: string | undefined): number {
  return Math.abs(clock.now() - (state.savedAt.get(checkpoint ?? '') ?? 0));
}

export function inUse(signs: string[]): string {
  return `The target is in service: ${signs.join('; ')}. So \`run\` rewinds nothing, and reboots it only with --reboot.`;
}

/** What shows that the target was used in the last `ms`. A target that cannot be asked throws `Outage`. */
export async function signsWithin(ctx: Context, ms: number): Promise<string[]> {
  return (await ctx.workspace.evaluator.use?.(ctx.signal, ms)) ?? [];
}

export async function enterService(ctx: Context, signs: string[]): Promise<void> {
  ctx.inService = true;
  if (!ctx.running) return;
  ctx.append(
    { type: 'found_in_service', boot: await ctx.workspace.evaluator.boot?.(ctx.signal) },
    { type: 'warned', check: { name: 'in service', status: 'warning', detail: inUse(signs) } },
  );
}

/** Whether the target is in service, by what has happened on it since the checkpoint if that is not known yet. */
export async function isUsedSince(ctx: Context, checkpoint: string | undefined): Promise<boolean> {
  const signs = ctx.inService ? [] : await signsWithin(ctx, ageOf(ctx, checkpoint) + SAVING_MS);
  if (signs.length > 0) await enterService(ctx, signs);
  return ctx.inService;
}

/** Whether anyone has used the target since it last held only proven changes. */
export function isInService(ctx: Context): Promise<boolean> {
  return isUsedSince(ctx, ctx.state.proven?.checkpoint ?? ctx.state.head);
}

/** No target is restarted that cannot come back. One in service is, once at most, on a person's word or in its window. */
export async function whyNoRestart(ctx: Context): Promise<string | undefined> {
  const unable = await ctx.workspace.evaluator.whyNoRestart?.(ctx.signal);
  if (unable || !(await isInService(ctx))) return unable;
  if (ctx.restarted) return 'The target has had its one restart';
  const allowed = ctx.options.reboot || ctx.parts.reboots?.inWindow(ctx.clock.now());
  return allowed ? undefined : 'The target is restarted only with --reboot, or inside reboot.window';
}

/** In service, a change that cannot be undone is made only on a person's word. */
export function lacksConsent(
  { workspace, options, inService }: Context,
  record: ItemRecord,
  change: Change,
): Blocker | undefined {
  const why = inService && !options.irreversible && workspace.queue.appraise?.(change).irreversible;
  return why ? irreversible(record, why) : undefined;
}
