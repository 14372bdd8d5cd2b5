/** The Worker, the Reflector and the Architect. Each call is a fresh session, and none of them grades anything. */
import { z } from 'zod';
import { asset } from '../support/assets.js';
import type { Advice, ModelCall } from './model.js';
import type { Limits } from '../limits.js';
import type { Brief, Json } from '../skill.js';
import { causesIn, inventsPath } from './evidence.js';
import type { Model, Request, Schema } from './model.js';
import { budgetsOf } from './profile.js';

/** An item's episodic memory, and the lessons that apply to it. */
export interface Situation {
  title: string;
  /** What the Worker is to be told, for the Reflector. */
  task?: string;
  lessons: string[];
  earlier: string[];
  failed?: { change: string; diff?: string; output: string; reason: string; lesson: string };
  /** Why the last reply was refused. The reply itself is left out: shown it, a small model writes it again. */
  refusal?: string;
  advice?: string;
}

export type Reply = { text: string } & ({ json: Json } | { degraded: string });

/** Even distilled, the prompt does not fit the model's context. */
export class TooLong extends Error {}

const prompt = (name: string): string => asset(import.meta.url, `prompts/${name}.md`).trim();
const prompts = {
  worker: prompt('worker'),
  looking: prompt('looking'),
  reflector: prompt('reflector'),
  architect: prompt('architect'),
  failure: prompt('failure'),
};

/** Characters that each piece of history may take: at first, and then under pressure on the context. */
const roomsFrom = (room: number): number[] => (room < 150 ? [0] : [room, ...roomsFrom(Math.floor(room / 2))]);
/** Less is not worth beginning. */
const shortestThought = 64;
const shortReply = 160;
const sentence: Schema = { type: 'string', minLength: 10, maxLength: 200 };
/** The names lead into the sentences. */
const reflection = z.object({
  it_still_fails_because: z.string().trim().min(1),
  the_next_change_must: z.string().trim(),
});
const counsel = z.object({
  advice: z.enum(['continue', 'pivot', 'needs_prerequisite', 'escalate']),
  prerequisite: z.string().optional(),
  why: z.string(),
});
const turn = z.union([z.strictObject({ inspect: z.json() }), z.strictObject({ plan: z.json() })]);

const DEGRADED = {
  length: 'The reply was too long.',
  repeating: 'The reply kept repeating itself.',
  misshapen: 'The reply did not have the shape that was asked for.',
};

export class Roles {
  constructor(
    private readonly model: Model,
    private readonly limits: Limits,
    private readonly random: () => number,
    private readonly signal: AbortSignal,
    private readonly record: (call: Omit<ModelCall, 'item'>) => void,
  ) {}

  /**
   * Each of the `tries` before this one raises the temperature, so that the Worker does not say the same again.
   * From the second on, a model that can think does so.
   */
  async work(
    brief: Brief,
    situation: Situation,
    tries: number,
    inspect: (request: Json) => Promise<string>,
  ): Promise<Reply> {
    const seen = new Map<string, string>();
    const temperature = Math.min(1, (1 + 3 * tries) / 10);
    const { contextTokens, budgets = budgetsOf() } = await this.model.info(this.signal);
    const maxTokens = this.limits.reply_tokens ?? Math.min(budgets.replyTokens, Math.floor(contextTokens / 3));
    const thinkingTokens = tries > 0 ? budgets.thinkingTokens : 0;
    for (;;) {
      const inspection = seen.size < this.limits.inspections ? brief.inspection : undefined;
      const schema: Schema = inspection
        ? {
            oneOf: [
              { type: 'object', properties: { plan: brief.plan } },
              { type: 'object', properties: { inspect: inspection } },
            ],
          }
        : brief.plan;
      const request = { system: brief.system, schema, temperature, maxTokens, thinkingTokens };
      const reply = await this.ask('worker', request, (room) =>
        fill(prompts.worker, {
          ...history(situation, room),
          task: brief.task,
          seen: list(
            [...seen].map(([asked, answer]) => `${asked}: ${answer}`),
            3 * room,
          ),
          looking: inspection && prompts.looking,
        }),
      );
      if (!inspection || 'degraded' in reply) return reply;
      const { text } = reply;
      const { data } = turn.safeParse(reply.json);
      if (!data) return { text, degraded: 'The reply was neither a plan nor an inspection.' };
      if ('plan' in data) return { text, json: data.plan };
      const asked = JSON.stringify(data.inspect);
      if (seen.has(asked)) return { text, degraded: 'You asked for the same inspection twice.' };
      seen.set(asked, await inspect(data.inspect));
    }
  }

  /** A lesson that the attempt's evidence bears out, or nothing. */
  async reflect(situation: Situation): Promise<string | undefined> {
    const causes = causesIn(situation.failed);
    if (causes.length === 0) return undefined;
    const schema: Schema = {
      type: 'object',
      properties: { it_still_fails_because: { enum: causes }, the_next_change_must: sentence },
    };
    const request = { system: prompts.reflector, schema, temperature: 0.2, maxTokens: shortReply };
    const reply = await this.ask('reflector', request, (room) =>
      fill(prompts.failure, {
        ...history({ ...situation, earlier: [], refusal: undefined }, room),
        task: clip(situation.task, 2 * room),
        title: situation.title,
      }),
    );
    const { data } = reflection.safeParse('json' in reply && reply.json);
    if (!data || !causes.includes(data.it_still_fails_because)) return undefined;
    const { it_still_fails_because: cause, the_next_change_must: advice } = data;
    return inventsPath(advice, situation) ? undefined : `${cause.replace(/\.?$/, '.')} Instead: ${advice}`;
  }

  /** `others` are the names that may be given as a prerequisite. An answer of no use counts as `continue`. */
  async advise(
    situation: Situation,
    others: string[],
  ): Promise<{ advice: Advice; text: string; prerequisite?: string }> {
    const plain: Schema = {
      type: 'object',
      properties: { advice: { enum: ['continue', 'pivot', 'escalate'] }, why: sentence },
    };
    const waiting: Schema = {
      type: 'object',
      properties: { advice: { const: 'needs_prerequisite' }, prerequisite: { enum: others }, why: sentence },
    };
    const schema = others.length > 0 ? { oneOf: [plain, waiting] } : plain;
    const request = { system: prompts.architect, schema, temperature: 0.2, maxTokens: shortReply };
    const reply = await this.ask('architect', request, (room) =>
      fill(prompts.failure, { ...history(situation, room), title: situation.title, others: others.join(', ') }),
    );
    const { data } = counsel.safeParse('json' in reply && reply.json);
    return data
      ? { advice: data.advice, text: data.why, prerequisite: data.prerequisite }
      : { advice: 'continue', text: '' };
  }

  /**
   * Counts tokens before sending, and distils the history until prompt and reply fit their share of the context.
   * A thought gets what is then left.
   */
  private async ask(
    role: ModelCall['role'],
    { thinkingTokens = 0, ...settings }: Omit<Request, 'prompt' | 'seed'>,
    write: (room: number) => string,
  ): Promise<Reply> {
    const model = await this.model.info(this.signal);
    const allowed = Math.floor((model.contextTokens * this.limits.context_percent) / 100) - settings.maxTokens;
    let tokens = 0;
    for (const room of roomsFrom((model.budgets ?? budgetsOf()).historyCharacters)) {
      const prompt = write(room);
      tokens = await this.model.countTokens(`${settings.system}\n${prompt}`, this.signal);
      if (tokens > allowed) continue;
      const request: Request = { ...settings, prompt, seed: Math.floor(this.random() * 2 ** 31) };
      const thought = Math.min(thinkingTokens, allowed - tokens);
      if (thought >= shortestThought) request.thinkingTokens = thought;
      const completion = await this.model.complete(request, this.signal);
      this.record({ role, model, request, completion });
      const { text, stop } = completion;
      if (stop === 'done') return parse(text);
      return { text, degraded: DEGRADED[stop] };
    }
    throw new TooLong(`Its brief takes ${tokens} tokens, and the model's context leaves room for ${allowed}`);
  }
}

function parse(text: string): Reply {
  try {
    return { text, json: JSON.parse(text) as Json };
  } catch {
    return { text, degraded: 'The reply was not JSON.' };
  }
}

/** Causes outlast the raw material: lessons and verdicts keep some room when output and scripts have none. */
function history(
  { lessons, earlier, failed, refusal, advice }: Situation,
  room: number,
): Record<string, string | undefined> {
  const gist = Math.max(room, 150);
  return {
    lessons: list(lessons, room),
    earlier: list(earlier, room / 2),
    change: clip(failed?.change, room),
    diff: clip(failed?.diff, room),
    output: clip(failed?.output, room),
    reason: clip(failed?.reason, gist),
    lesson: failed?.lesson,
    advice,
    refusal: clip(refusal, gist),
  };
}

function list(texts: string[], room: number): string {
  return room > 0 ? texts.map((text) => `- ${clip(text, room)}`).join('\n') : '';
}

/** Keeps both ends, since an error comes last. */
function clip(text: string | undefined, room: number): string {
  const whole = text?.trim() ?? '';
  if (whole.length <= room) return whole;
  return room === 0 ? '' : `${whole.slice(0, room / 2)} [...] ${whole.slice(-room / 2)}`;
}

/** Fills a template in one pass, so that a value is never read as one. A paragraph with an empty slot is left out. */
function fill(template: string, values: Record<string, string | undefined>): string {
  const slot = /\{\{(\w+)\}\}/g;
  return template
    .split('\n\n')
    .filter((paragraph) => [...paragraph.matchAll(slot)].every(([, name]) => values[name ?? '']))
    .map((paragraph) => paragraph.replace(slot, (_, name: string) => values[name] ?? ''))
    .join('\n\n');
}
