/** One streamed chat completion. Streaming lets a repeating reply be cut short. */
import { z } from 'zod';
import type { Completion, Request } from '../model.js';
import { isRepeating } from '../repetition.js';
import { defuse } from '../request.js';
import type { Http } from './http.js';
import { fits, toJsonSchema } from '../json-schema.js';

const chunk = z.object({
  choices: z.array(
    z.object({ delta: z.object({ content: z.string().nullish() }).optional(), finish_reason: z.string().nullish() }),
  ),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

function bodyOf(model: string, request: Request): object {
  return {
    model,
    messages: [
      { role: 'system', content: defuse(request.system) },
      { role: 'user', content: defuse(request.prompt) },
    ],
    response_format: {
      type: 'json_schema',
      json_schema: { name: 'reply', strict: true, schema: toJsonSchema(request.schema) },
    },
    max_tokens: request.maxTokens,
    temperature: request.temperature,
    seed: request.seed >>> 0,
    stream: true,
    stream_options: { include_usage: true },
    chat_template_kwargs: { enable_thinking: false },
  };
}

function parse(http: Http, data: string): z.output<typeof chunk> {
  try {
    return chunk.parse(JSON.parse(data));
  } catch {
    // Servers report a failure in mid-reply as an event of another shape.
    throw http.outage(data);
  }
}

/** `countedTokens` stands in for the server's own count of the prompt, which comes only with a finished reply. */
export async function chat(
  http: Http,
  model: string,
  request: Request,
  countedTokens: number,
  signal: AbortSignal,
): Promise<Completion> {
  const startedAt = performance.now();
  let firstTokenAt: number | undefined;
  let usage = { prompt_tokens: countedTokens, completion_tokens: 0 };
  let text = '';
  let stop: Completion['stop'] | undefined;
  for await (const data of http.events('chat/completions', bodyOf(model, request), signal)) {
    if (data === '[DONE]') break;
    const event = parse(http, data);
    const [choice] = event.choices;
    if (choice?.delta?.content) {
      firstTokenAt ??= performance.now();
      text += choice.delta.content;
      usage.completion_tokens++;
    }
    usage = event.usage ?? usage;
    // Some servers do not enforce a schema's length limits, so a reply that they call finished may have overrun.
    if (choice?.finish_reason) stop = fits(request.schema, text) ? 'done' : 'length';
    if (!stop && isRepeating(text)) {
      stop = 'repeating';
      break;
    }
  }
  if (!stop) throw http.outage('the reply broke off');
  const endedAt = performance.now();
  firstTokenAt ??= endedAt;
  return {
    text,
    stop,
    promptTokens: usage.prompt_tokens,
    completionTokens: usage.completion_tokens,
    promptMs: Math.round(firstTokenAt - startedAt),
    completionMs: Math.round(endedAt - firstTokenAt),
  };
}
