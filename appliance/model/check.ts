/** Tries a model on small tasks of the shapes that it meets in a run. */
import { randomUUID } from 'node:crypto';
import { asset } from '../support/assets.js';
import { oneLine } from '../support/text.js';
import { fits } from './json-schema.js';
import type { Completion, Model, ModelInfo, Request, Schema } from './model.js';
import { SHELL_TEXT } from './shell-text.js';

const line = { type: 'string', minLength: 1, maxLength: 60 } as const;
const PLAN: Schema = {
  type: 'object',
  properties: {
    steps: {
      type: 'array',
      minItems: 1,
      maxItems: 2,
      items: {
        oneOf: [
          { type: 'object', properties: { kind: { const: 'set_line' }, path: line, line } },
          { type: 'object', properties: { kind: { const: 'restart' }, service: line } },
        ],
      },
    },
  },
};

const [PLANNER = '', TASK = '', COPYIST = ''] = asset(import.meta.url, 'check.md').split('\n---\n');
const TWO_LINES = 'echo "one"\necho "two"';
/** How long the timed prompt should take to read, going by the first request. */
const READING_SECONDS = 4;
const LONGEST_PROMPT = 2048;

export interface Checked extends ModelInfo {
  loadSeconds: number;
  promptTokensPerSecond: number;
  tokensPerSecond: number;
  /** With every sequence writing. Absent where there is one. */
  tokensPerSecondInAll?: number;
  /** Whether shell text arrived byte for byte; `shellFault` says how it did not. */
  shellIntact: boolean;
  shellFault?: string;
  validPlan: boolean;
  reply: string;
  stop: Completion['stop'];
}

type Ask = (request: Pick<Request, 'system' | 'prompt' | 'schema'>) => Promise<Completion>;

const perSecond = (count: number, ms: number): number => Number(((count * 1000) / Math.max(ms, 1)).toFixed(1));

function copy(ask: Ask, text: string, script: Schema): Promise<Completion> {
  return ask({ system: COPYIST, prompt: text, schema: { type: 'object', properties: { script } } });
}

/** A schema can force a text, but not show what a server forbids where the model is free. Only the model can. */
async function freeTextFault(ask: Ask): Promise<string | undefined> {
  const { text, stop } = await copy(ask, TWO_LINES, { type: 'string', minLength: 1, maxLength: 2000 });
  // A model that rambles says nothing about its server, and the plan will show it up.
  if (stop !== 'done' || /["\n]/.test((JSON.parse(text) as { script: string }).script)) return undefined;
  return `Asked to copy ${JSON.stringify(TWO_LINES)}, it wrote ${oneLine(text, 200)}. The server seems to forbid quotes and line breaks.`;
}

/** The plan's task behind a text that no cache holds, of about this many tokens. */
function longTask(tokens: number): Pick<Request, 'system' | 'prompt' | 'schema'> {
  const filler = 'The host is running well, and its log shows nothing unusual today.\n'.repeat(
    Math.max(0, Math.floor(tokens / 15)),
  );
  return { system: `Session ${randomUUID().slice(0, 6)}. ${PLANNER}`, prompt: filler + TASK, schema: PLAN };
}

/** Tokens a second with every sequence at work. The first round leaves the prompt in each one's cache. */
async function speedInAll(ask: Ask, sequences: number): Promise<number> {
  const request = { system: PLANNER, prompt: TASK, schema: PLAN };
  const round = (): Promise<Completion[]> => Promise.all(Array.from({ length: sequences }, () => ask(request)));
  await round();
  const startedAt = performance.now();
  const tokens = (await round()).reduce((sum, { completionTokens }) => sum + completionTokens, 0);
  return perSecond(tokens, performance.now() - startedAt);
}

export async function checkModel(model: Model, signal: AbortSignal): Promise<Checked> {
  const startedAt = performance.now();
  const info = await model.info(signal);
  const loadSeconds = Math.round((performance.now() - startedAt) / 100) / 10;
  const ask: Ask = (request) => model.complete({ ...request, maxTokens: 200, temperature: 0, seed: 1 }, signal);

  await model.proveContext?.(signal);
  // This also warms the model up.
  const forced = await copy(ask, SHELL_TEXT, { const: SHELL_TEXT });
  const altered = `${JSON.stringify({ script: SHELL_TEXT })} arrived as ${forced.text}`;
  const intact = fits({ type: 'object', properties: { script: { const: SHELL_TEXT } } }, forced.text);
  // A local model's grammar is our own.
  const shellFault = intact ? (info.memory ? undefined : await freeTextFault(ask)) : altered;

  const affordable = READING_SECONDS * perSecond(forced.promptTokens, forced.promptMs);
  const reply = await ask(longTask(Math.min(affordable, LONGEST_PROMPT, (info.contextTokens - 512) / 2)));
  return {
    ...info,
    loadSeconds,
    promptTokensPerSecond: perSecond(reply.promptTokens, reply.promptMs),
    // The first token comes with the prompt.
    tokensPerSecond: perSecond(reply.completionTokens - 1, reply.completionMs),
    tokensPerSecondInAll: info.sequences > 1 ? await speedInAll(ask, info.sequences) : undefined,
    shellIntact: shellFault === undefined,
    shellFault,
    validPlan: reply.stop === 'done' && fits(PLAN, reply.text),
    reply: reply.text,
    stop: reply.stop,
  };
}
