/** Finds out, before any work depends on it, how a server alters or refuses what it is asked. */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Declined, Refusal } from '../../errors.js';
import type { Request } from '../model.js';
import { SHELL_TEXT } from '../shell-text.js';
import { type Heading, chat } from './chat.js';
import { type Http, ServerFault } from './http.js';

/** No model gives this answer unless the server makes it. */
const PROBE: Request = {
  system: 'Answer briefly.',
  prompt: 'Say hello.',
  schema: { type: 'object', properties: { q: { const: SHELL_TEXT } } },
  maxTokens: 160,
  temperature: 0,
  seed: 0,
};
const BRIEF: Request['schema'] = { type: 'object', properties: { q: { const: 7 } } };
const probed = z.object({ q: z.string() });

/** Left to the chat template and the reply, in a prompt that is to fill a context. */
const TEMPLATE_TOKENS = 400;

function writtenIn(reply: string): string | undefined {
  try {
    return probed.parse(JSON.parse(reply)).q;
  } catch {
    return undefined;
  }
}

/** Refuses a server whose replies do not arrive exactly as the schema has them. */
export async function headingFor(http: Http, served: Heading, thinks: boolean, signal: AbortSignal): Promise<Heading> {
  // Ollama behind a gateway stops thinking only for this, and some servers refuse it.
  const heading: Heading = { ...served, reasoning_effort: 'none' };
  const { stop, text } = await chat(http, heading, PROBE, 0, signal).catch((error: unknown) => {
    if (!(error instanceof Declined)) throw error;
    delete heading.reasoning_effort;
    return chat(http, heading, PROBE, 0, signal);
  });
  if (stop === 'done') return { ...heading, limitsThought: thinks && (await limitsThought(http, heading, signal)) };
  const written = writtenIn(text);
  if (written !== undefined) {
    throw new Refusal(
      `${http.base} alters shell text: ${JSON.stringify(SHELL_TEXT)} arrives as ${http.quote(JSON.stringify(written))}.`,
      'Update the server, or use another. A fix that it altered could do harm.',
    );
  }
  if (/\s{20}$/.test(text)) {
    throw new Refusal(
      `Under a JSON schema, ${http.base} lets the model write white space without end.`,
      `Start vLLM with --structured-outputs-config '{"backend": "xgrammar", "disable_any_whitespace": true}'.`,
    );
  }
  throw new Refusal(
    `${http.base} does not hold its replies to a JSON schema.`,
    'Use a current server that supports response_format json_schema, such as vLLM or llama-server.',
  );
}

/** vLLM refuses its `thinking_token_budget` unless it has a reasoning parser. */
async function limitsThought(http: Http, heading: Heading, signal: AbortSignal): Promise<boolean> {
  try {
    await chat(http, { ...heading, limitsThought: true }, { ...PROBE, maxTokens: 1, thinkingTokens: 1 }, 0, signal);
    return true;
  } catch (error) {
    if (error instanceof Declined || error instanceof ServerFault) return false;
    throw error;
  }
}

const CONTEXT_CURE =
  'Give the server a context as large as context_tokens under [model], or lower that. ' +
  'For Ollama behind a gateway, set OLLAMA_CONTEXT_LENGTH and restart it.';

/** `sent` is the fewest tokens that the prompt can have, and `read` is the server's count. */
export function refuseCut(http: Http, sent: number, read: number): void {
  if (read >= sent) return;
  throw new Refusal(`${http.base} cuts prompts: of one with at least ${sent} tokens, it read ${read}.`, CONTEXT_CURE);
}

/**
 * For a server that does not tell its context, where no estimate could show a small cut: sends a prompt of a known
 * number of tokens, and has the server count it. False where the server counts nothing.
 */
export async function proveContext(
  http: Http,
  heading: Heading,
  tokens: number,
  signal: AbortSignal,
): Promise<boolean> {
  const words = Math.max(1, tokens - TEMPLATE_TOKENS);
  // Some servers do not count what they have in their cache.
  const request = { ...PROBE, system: randomUUID().slice(0, 8), prompt: ' the'.repeat(words), schema: BRIEF };
  const { promptTokens } = await chat(http, heading, request, 0, signal).catch((error: unknown) => {
    if (!(error instanceof Declined)) throw error;
    throw new Refusal(`A prompt of ${words} tokens is refused. ${error.reason}`, CONTEXT_CURE);
  });
  if (promptTokens > 0) refuseCut(http, words, promptTokens);
  return promptTokens > 0;
}
