/** One streamed chat completion. Streaming lets a repeating reply be cut short. */
import { z } from 'zod';
import type { Completion, Request } from '../model.js';
import { isRepeating } from '../repetition.js';
import { messagesOf, mostTokens } from '../request.js';
import { type Http, ServerFault } from './http.js';
import { OLLAMA_CHAT, ollamaBody, ollamaChunk } from './ollama.js';
import { fits, forEndpoint } from '../json-schema.js';

/** No tokenizer's tokens are this long on average. It bounds a server that sends many at once. */
const CHARACTERS_PER_TOKEN = 16;

const words = z.string().nullish();
const chunk = z.object({
  choices: z.array(
    z.object({
      delta: z.object({ content: words, reasoning: words, reasoning_content: words }).optional(),
      finish_reason: z.string().nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

/** What each request to one server begins with. */
export interface Heading {
  model: string;
  reasoning_effort?: 'none';
  /** Whether the server takes vLLM's limit on a thought. */
  limitsThought?: boolean;
  /** The context to ask for, where the server is Ollama. */
  ollamaContext?: number;
}

function bodyOf({ limitsThought, ...heading }: Heading, request: Request): object {
  const { thinkingTokens = 0 } = request;
  // The first limit is llama-server's, which other servers ignore.
  const limits = {
    thinking_budget_tokens: thinkingTokens,
    ...(limitsThought && { thinking_token_budget: thinkingTokens }),
  };
  return {
    ...(thinkingTokens > 0 ? { model: heading.model, ...limits } : heading),
    messages: messagesOf(request),
    response_format: {
      type: 'json_schema',
      json_schema: { name: 'reply', strict: true, schema: forEndpoint(request.schema) },
    },
    max_tokens: mostTokens(request),
    temperature: request.temperature,
    seed: request.seed >>> 0,
    stream: true,
    stream_options: { include_usage: true },
    chat_template_kwargs: { enable_thinking: thinkingTokens > 0 },
  };
}

type Chunk = z.output<typeof chunk>;

function parse(http: Http, shape: z.ZodType<Chunk>, data: string): Chunk {
  try {
    return shape.parse(JSON.parse(data));
  } catch {
    // Servers report a failure in mid-reply as an event of another shape.
    throw http.outage(data, ServerFault);
  }
}

async function* chunks(http: Http, heading: Heading, request: Request, signal: AbortSignal): AsyncGenerator<Chunk> {
  const { model, ollamaContext } = heading;
  if (ollamaContext) {
    for await (const line of http.lines(OLLAMA_CHAT, ollamaBody(model, ollamaContext, request), signal))
      yield parse(http, ollamaChunk, line);
    return;
  }
  for await (const data of http.events('chat/completions', bodyOf(heading, request), signal)) {
    if (data === '[DONE]') return;
    yield parse(http, chunk, data);
  }
}

/** `countedTokens` stands in for the server's own count of the prompt, which comes only with a finished reply. */
export async function chat(
  http: Http,
  heading: Heading,
  request: Request,
  countedTokens: number,
  signal: AbortSignal,
): Promise<Completion> {
  const startedAt = performance.now();
  let firstTokenAt: number | undefined;
  let usage = { prompt_tokens: countedTokens, completion_tokens: 0 };
  let [text, thought] = ['', ''];
  const most = mostTokens(request);
  let stop: Completion['stop'] | undefined;
  for await (const event of chunks(http, heading, request, signal)) {
    const [choice] = event.choices;
    const { content, reasoning, reasoning_content: thinks = reasoning } = choice?.delta ?? {};
    if (content || thinks) {
      firstTokenAt ??= performance.now();
      text += content ?? '';
      thought += thinks ?? '';
      usage.completion_tokens++;
    }
    // Some gateways fill the count in with zeros.
    if (event.usage?.prompt_tokens) usage = event.usage;
    // Not every server enforces all of a schema, so a reply that it calls finished may still not fit.
    if (choice?.finish_reason)
      stop = fits(request.schema, text) ? 'done' : choice.finish_reason === 'length' ? 'length' : 'misshapen';
    const overrun = usage.completion_tokens > most || text.length + thought.length > most * CHARACTERS_PER_TOKEN;
    if (!stop && (overrun || isRepeating(text))) {
      stop = overrun ? 'length' : 'repeating';
      break;
    }
  }
  if (!stop) throw http.outage('the reply broke off');
  const endedAt = performance.now();
  firstTokenAt ??= endedAt;
  return {
    text,
    stop,
    thought: thought.trim() || undefined,
    promptTokens: usage.prompt_tokens,
    completionTokens: usage.completion_tokens,
    promptMs: Math.round(firstTokenAt - startedAt),
    completionMs: Math.round(endedAt - firstTokenAt),
  };
}

/** Where the thought took the reply's room, the model is asked again without one. Both calls are counted. */
export async function chatToTheEnd(...call: Parameters<typeof chat>): Promise<Completion> {
  const [http, heading, request, ...rest] = call;
  const first = await chat(...call);
  if (first.stop !== 'length' || !first.thought || !request.thinkingTokens) return first;
  const second = await chat(http, heading, { ...request, thinkingTokens: 0 }, ...rest);
  return {
    ...second,
    thought: first.thought,
    promptTokens: first.promptTokens + second.promptTokens,
    completionTokens: first.completionTokens + second.completionTokens,
    promptMs: first.promptMs + second.promptMs,
    completionMs: first.completionMs + second.completionMs,
  };
}
