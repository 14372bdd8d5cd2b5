/** One round of the model's work on an item: reflect on the last failure, then give up, take advice or draft. */
import type { Event } from '../journal/events.js';
import type { Attempt, ItemRecord } from '../journal/state.js';
import type { Reply, Roles, Situation } from '../model/roles.js';
import type { Brief, Change, Json } from '../skill.js';
import { count } from '../support/text.js';
import { deadLetter } from './blockers.js';
import type { Context } from './context.js';
import { block, propose } from './ladder.js';
import { minute } from '../limits.js';
import { lastChangeAt } from './policy.js';
import { asRepeat } from './repeats.js';

interface Round {
  brief: Brief;
  /** The number of commits that the brief has seen. */
  basis: number;
  signal: AbortSignal;
}

const prerequisitesOffered = 6;

export async function think(ctx: Context, roles: Roles, record: ItemRecord, round: Round): Promise<void> {
  const { limits } = ctx;
  const { failed, tried } = record.budget;
  const reflected = record.attempts.filter(({ digest, lesson }) => tried.has(digest) && lesson !== undefined).length;
  // Of another rung's fix, the model would only say again what the verdict says.
  if (
    failed?.origin === 'model' &&
    failed.lesson === undefined &&
    reflected < limits.reflections &&
    wanted(ctx, record) &&
    !overspent(ctx, record)
  ) {
    await reflect(ctx, roles, record, failed, round.brief);
  }
  for (let draft = 1; wanted(ctx, record); draft++) {
    const { rounds, stalls, advice } = record.budget;
    const stalled = stalls >= limits.stalled_rounds;
    const spent =
      overspent(ctx, record) ??
      (rounds >= limits.rounds ? `${count(rounds, 'round')} with the model did not fix it` : undefined) ??
      (advice?.advice === 'escalate'
        ? `The model passed it to a person, in its own unchecked words: "${advice.text}"`
        : undefined) ??
      (stalled && advice ? `${rounds} rounds with the model brought it no closer` : undefined);
    if (spent) return ctx.append(block(record, deadLetter(record, spent)));
    if (stalled) return advise(ctx, roles, record);

    const lessons = lessonsFor(ctx, record);
    const situation = situationOf(ctx, record, [...lessons.values()]);
    const inspect = (request: Json): Promise<string> =>
      ctx.target.use(async () => {
        if (ctx.state.open) return 'The target cannot be inspected just now.';
        return ctx.workspace.executor.inspect(request, round.signal);
      });
    const reply = await roles.work(round.brief, situation, rounds + draft - 1, inspect);
    const result = await review(ctx, record, reply, round);
    if (!isOpen(record)) return;
    if ('change' in result) {
      const used = [...lessons.keys(), ...(failed?.lessonId && lessonOf(ctx, failed) ? [failed.lessonId] : [])];
      return ctx.append(...propose(ctx, record, { origin: 'model', ...result, basis: round.basis, lessons: used }));
    }
    const last = draft >= limits.drafts_per_round;
    ctx.append({ type: 'plan_refused', item: record.item.id, ...result, reply: reply.text, last });
    if (last) return;
  }
}

/** While the model thinks, another item's fix may make this one pass. */
function isOpen(record: ItemRecord): boolean {
  return record.state === 'QUEUED' && record.needsModel && !record.candidate;
}

function wanted({ state, limits, clock }: Context, record: ItemRecord): boolean {
  const { prompt = 0, completion = 0 } = state.run?.tokens ?? {};
  return isOpen(record) && clock.now() < lastChangeAt(state, limits) && prompt + completion < limits.run_tokens;
}

function overspent({ limits }: Context, { budget }: ItemRecord): string | undefined {
  if (budget.tokens >= limits.item_tokens) return `It has used up its ${limits.item_tokens} tokens`;
  return budget.ms >= limits.item_minutes * minute ? `It has used up its ${limits.item_minutes} minutes` : undefined;
}

async function review(
  ctx: Context,
  record: ItemRecord,
  reply: Reply,
  { brief, signal }: Round,
): Promise<{ change: Change } | { refused: string; reason: string }> {
  if ('degraded' in reply) return { refused: 'degraded', reason: reply.degraded };
  const result = await ctx.workspace.queue.review(record.item.id, reply.json, signal, brief);
  return ('change' in result && asRepeat(ctx, record, result.change)) || result;
}

/** The family's best lessons by id, without the item's own latest, which the prompt carries anyway. */
function lessonsFor(ctx: Context, { item, budget }: ItemRecord): Map<number, string> {
  const most = ctx.options.noMemory ? 0 : ctx.limits.lessons_per_prompt;
  const lessons = ctx.parts.memory.lessonsFor(ctx.subject.environment, item.family, most + 1);
  const others = lessons.filter(({ id }) => id !== budget.failed?.lessonId).slice(0, most);
  return new Map(others.map(({ id, text }) => [id, text]));
}

function lessonOf({ parts }: Context, { lesson = '', lessonId }: Attempt): string {
  return lessonId !== undefined && parts.memory.isRetired(lessonId) ? '' : lesson;
}

/** Only the lines that changed, each under its resource. */
function diffOf({ applied }: Attempt): string {
  const changed = (diff = ''): string[] => diff.split('\n').filter((line) => /^(?!\+\+\+|---)[-+].*\S/.test(line));
  return (applied?.effects ?? [])
    .flatMap(({ resource, summary, diff }) => [`${resource}: ${summary}`, ...changed(diff)])
    .join('\n');
}

/** Without the lines that only echo the change. */
function outputOf({ applied, change }: Attempt): string {
  const own = new Set(change.text.split('\n'));
  return (applied?.output.split('\n') ?? []).filter((line) => !own.has(line)).join('\n');
}

function situationOf(ctx: Context, { item, budget, attempts }: ItemRecord, lessons: string[] = []): Situation {
  const { failed, refusal, advice } = budget;
  const diff = failed && diffOf(failed);
  const earlier = attempts.filter((attempt) => attempt !== failed && budget.tried.has(attempt.digest));
  return {
    title: item.title,
    lessons,
    earlier: [...new Set(earlier.map((attempt) => lessonOf(ctx, attempt) || attempt.failure?.reason))]
      .flatMap((text) => (text && text !== failed?.failure?.reason ? text : []))
      .slice(-2),
    failed: failed && {
      // Of a fix that the model did not write, what it did says more than its words.
      change: failed.origin !== 'model' && diff ? '' : failed.change.text,
      diff,
      output: [outputOf(failed), failed.failure?.diagnostics].filter(Boolean).join('\n'),
      reason: failed.failure?.reason ?? '',
      lesson: lessonOf(ctx, failed),
    },
    // A person's reason makes sense only beside the plan that they read.
    refusal: refusal?.refused === 'rejected' ? `${refusal.reason}\n${refusal.reply}` : refusal?.reason,
    advice: advice?.advice === 'pivot' ? advice.text : undefined,
  };
}

async function reflect(
  ctx: Context,
  roles: Roles,
  record: ItemRecord,
  { attempt }: Attempt,
  { task }: Brief,
): Promise<void> {
  const text = await roles.reflect({ ...situationOf(ctx, record), task });
  const { id: item, family } = record.item;
  const source = { environment: ctx.subject.environment, family, item, journal: ctx.state.journal, attempt };
  const lesson = text ? ctx.parts.memory.addLesson({ ...source, text, at: Math.round(ctx.clock.now()) }) : undefined;
  ctx.append({ type: 'reflected', attempt, text, lesson });
}

async function advise(ctx: Context, roles: Roles, record: ItemRecord): Promise<void> {
  const others = new Map<string, string>();
  for (const { ladder, drafted, model } of ctx.state.queue.values()) {
    for (const lane of [ladder, drafted, model]) {
      for (const { item } of lane) {
        if (others.size === prerequisitesOffered) break;
        if (item !== record.item) others.set(item.name, item.id);
      }
    }
  }
  const { advice, text, prerequisite } = await roles.advise(situationOf(ctx, record), [...others.keys()]);
  const event: Event = {
    type: 'advised',
    item: record.item.id,
    advice,
    text,
    prerequisite: others.get(prerequisite ?? ''),
  };
  if (isOpen(record)) ctx.append(event);
}
