/**
 * Ollama's own chat route. Its OpenAI-compatible one takes no size of context, and cuts a prompt that is longer than the
 * server's default without a word.
 */
import { z } from 'zod';
import { forEndpoint } from '../json-schema.js';
import type { Request } from '../model.js';
import { messagesOf, mostTokens } from '../request.js';
import { type Http, absent } from './http.js';

export const OLLAMA_CHAT = '../api/chat';

const versioned = z.object({ version: z.string() });
const shown = z.object({ model_info: z.record(z.string(), z.unknown()) });

/** The longest context that Ollama gives this model. Undefined for other servers, of which some imitate `show`. */
export async function ollamaLimit(http: Http, model: string, signal: AbortSignal): Promise<number | undefined> {
  if (!versioned.safeParse(await http.json('../api/version', undefined, signal).catch(absent)).success)
    return undefined;
  const info = shown.safeParse(await http.json('../api/show', { model }, signal).catch(absent)).data?.model_info;
  const limit = info?.[`${String(info['general.architecture'])}.context_length`];
  return typeof limit === 'number' ? limit : undefined;
}

export function ollamaBody(model: string, context: number, request: Request): object {
  return {
    model,
    messages: messagesOf(request),
    format: forEndpoint(request.schema),
    // A model that can think does so by default, and one that cannot refuses `true`.
    think: request.thinkingTokens ? undefined : false,
    // What does not fit is then an error. Older releases ignore both, so the count of tokens is still checked.
    truncate: false,
    shift: false,
    options: {
      num_ctx: context,
      num_predict: mostTokens(request),
      temperature: request.temperature,
      seed: request.seed >>> 0,
    },
  };
}

/** A line of its reply, put as OpenAI's servers put it. */
export const ollamaChunk = z
  .object({
    message: z.object({ content: z.string(), thinking: z.string().optional() }),
    done_reason: z.string().optional(),
    prompt_eval_count: z.number().default(0),
    eval_count: z.number().default(0),
  })
  .transform(({ message, done_reason, prompt_eval_count, eval_count }) => ({
    choices: [{ delta: { content: message.content, reasoning: message.thinking }, finish_reason: done_reason }],
    usage: { prompt_tokens: prompt_eval_count, completion_tokens: eval_count },
  }));
