/** Answers requests with a loaded model. Runs only in the child process. */
import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import {
  type LlamaContext,
  LlamaGrammarEvaluationState,
  type SequenceEvaluateOptions,
  type Token,
} from 'node-llama-cpp';
import { Refusal, messageOf } from '../../errors.js';
import type { Completion, Request } from '../model.js';
import { isRepeating } from '../repetition.js';
import { refuseOverflow } from '../request.js';
import { toGrammar } from './grammar.js';
import { loadContext } from './load.js';
import { Pace } from './pace.js';
import { type Slot, Slots, rewind } from './prefix.js';
import type { Loaded, Loading } from './protocol.js';
import { type Spelling, spellingOf } from './spelling.js';
import { type Layout, layoutOf, plainTokens } from './template.js';
import { ThreadGovernor } from './threads.js';

/** On a CPU the prompt is read in small pieces, so that a cancellation or a busy core is noticed within seconds. */
const CPU_BATCH = 128;

interface Moment {
  wall: number;
  processor: number;
}

interface Written {
  tokens: Token[];
  text: string;
  stop: Completion['stop'];
  firstTokenAt: Moment;
}

interface Writing extends SequenceEvaluateOptions {
  most: number;
  /** The token that closes a thought. It is not kept. */
  end?: Token;
}

function now(): Moment {
  const { user, system } = process.cpuUsage();
  return { wall: Math.round(performance.now()), processor: Math.round((user + system) / 1000) };
}

/** Knowing that the reply is whole saves the pass in which the model would say so. */
function isWhole(text: string): boolean {
  if (!text.endsWith('}')) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export class Engine {
  private readonly spelling: Spelling;
  private readonly layout: Layout;
  private readonly thinking?: { layout: Layout; closes: Token[] };
  private readonly slots: Slots;
  private readonly pace = new Pace();
  private readonly governor?: ThreadGovernor;

  private constructor(
    private readonly context: LlamaContext,
    readonly loaded: Loaded,
    { threads, profile: { thinking } }: Loading,
  ) {
    const { model } = context;
    this.spelling = spellingOf(model);
    this.layout = layoutOf(model);
    this.thinking = thinking && {
      layout: layoutOf(model, thinking.opens),
      closes: model.tokenize(thinking.closes, true, 'trimLeadingSpace'),
    };
    this.slots = new Slots(context, loaded.sequences);
    this.governor = threads ? undefined : new ThreadGovernor(context.idealThreads);
  }

  /** It computes one token, so that a device which cannot compute fails the load and not some later request. */
  static async load(loading: Loading): Promise<Engine> {
    const { context, loaded } = await loadContext(loading);
    const engine = new Engine(context, loaded, loading);
    const request = { system: '', prompt: '', schema: { const: 0 }, maxTokens: 1, temperature: 0, seed: 0 };
    await engine.complete(request, new AbortController().signal).catch((error: unknown) => {
      throw new Refusal(
        `The model loads on ${loaded.device}, but cannot compute there: ${messageOf(error)}`,
        'Free some memory or update the driver. Otherwise set another gpu or an endpoint under [model].',
      );
    });
    return engine;
  }

  countTokens(text: string): number {
    return plainTokens(this.context.model, text).length;
  }

  complete(request: Request, signal: AbortSignal): Promise<Completion> {
    return this.slots.use(request.system, signal, (slot) => this.pace.with(() => this.answer(slot, request, signal)));
  }

  private async answer(slot: Slot, request: Request, signal: AbortSignal): Promise<Completion> {
    const { model } = this.context;
    const { schema, maxTokens, thinkingTokens = 0, temperature } = request;
    const sampling = { temperature, seed: request.seed >>> 0 };
    const startedAt = now();
    const thinking = thinkingTokens > 0 ? this.thinking : undefined;
    const prompt = (thinking?.layout ?? this.layout)(request.system, request.prompt);
    refuseOverflow(prompt.length + (thinking?.closes.length ?? 0), request, this.context.contextSize);
    const unread = await rewind(slot.sequence, prompt);

    // A thought that runs out of tokens or goes in circles is closed for the model, which must then answer.
    const thought =
      thinking &&
      (await this.write(slot, unread, { ...sampling, most: thinkingTokens, end: thinking.closes[0] }, signal));
    const rest = thought
      ? [...prompt, ...thought.tokens, ...thinking.closes].slice(slot.sequence.nextTokenIndex)
      : unread;
    const grammar = await model.llama.createGrammar({ grammar: toGrammar(schema) });
    const grammarEvaluationState = new LlamaGrammarEvaluationState({ model, grammar });
    const reply = await this.write(slot, rest, { ...sampling, most: maxTokens, grammarEvaluationState }, signal);

    const { firstTokenAt } = thought ?? reply;
    const endedAt = now();
    // The grammar lets some bytes through that are no text, and they would arrive as U+FFFD.
    const garbled = reply.stop === 'done' && !isUtf8(Buffer.concat(reply.tokens.map(this.spelling)));
    return {
      text: reply.text,
      stop: garbled ? 'misshapen' : reply.stop,
      thought: thought?.text.trim(),
      completionTokens: reply.tokens.length + (thought?.tokens.length ?? 0),
      promptTokens: prompt.length,
      promptMs: firstTokenAt.wall - startedAt.wall,
      completionMs: endedAt.wall - firstTokenAt.wall,
      processorMs: {
        prompt: firstTokenAt.processor - startedAt.processor,
        completion: endedAt.processor - firstTokenAt.processor,
      },
    };
  }

  private async turn({ id }: Slot, step: 'read' | 'write', signal: AbortSignal): Promise<void> {
    await this.pace.turn(id, step, signal);
    if (this.governor) this.context.model.llama.maxThreads = this.governor.next();
  }

  /** Reads what is `unread`, and writes on from there. */
  private async write(
    slot: Slot,
    unread: Token[],
    { most, end, ...options }: Writing,
    signal: AbortSignal,
  ): Promise<Written> {
    const batch = this.context.model.gpuLayers > 0 ? this.context.batchSize : CPU_BATCH;
    while (unread.length > batch) {
      await this.turn(slot, 'read', signal);
      await slot.sequence.evaluateWithoutGeneratingNewTokens(unread.splice(0, batch));
    }
    const decoder = new StringDecoder();
    const tokens: Token[] = [];
    let text = '';
    let firstTokenAt: Moment | undefined;
    const written = (stop: Completion['stop']): Written => ({
      tokens,
      text,
      stop,
      firstTokenAt: firstTokenAt ?? now(),
    });

    await this.turn(slot, 'read', signal);
    for await (const token of slot.sequence.evaluate(unread, options)) {
      firstTokenAt ??= now();
      if (token === end) break;
      tokens.push(token);
      text += decoder.write(this.spelling(token));
      if (options.grammarEvaluationState && isWhole(text)) break;
      if (isRepeating(text)) return written('repeating');
      if (tokens.length >= most) return written('length');
      await this.turn(slot, 'write', signal);
    }
    return written('done');
  }
}
