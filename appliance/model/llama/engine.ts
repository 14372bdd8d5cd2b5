/** Answers one request at a time with a loaded model. Runs only in the child process. */
import { type LlamaContext, type LlamaContextSequence, LlamaGrammarEvaluationState, type Token } from 'node-llama-cpp';
import type { Completion, Request } from '../model.js';
import { isRepeating } from '../repetition.js';
import { refuseOverflow } from '../request.js';
import { toGrammar } from './grammar.js';
import { describe, loadContext } from './load.js';
import { Slots, rewind } from './prefix.js';
import type { Loaded, Loading } from './protocol.js';
import { spell } from './spelling.js';
import { type Layout, layoutOf, plainTokens } from './template.js';
import { ThreadGovernor } from './threads.js';

/** On a CPU the prompt is read in small pieces, so that a cancellation or a busy core is noticed within seconds. */
const CPU_BATCH = 128;

interface Moment {
  wall: number;
  processor: number;
}

type Reply = Pick<Completion, 'text' | 'stop' | 'completionTokens'> & { firstTokenAt: Moment };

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
  private readonly layout: Layout;
  private readonly thinking?: { layout: Layout; closes: Token[] };
  private readonly slots: Slots;

  private constructor(
    private readonly context: LlamaContext,
    private readonly governor: ThreadGovernor | undefined,
    readonly loaded: Loaded,
    { thinking }: Loading['profile'],
  ) {
    const { model } = context;
    this.layout = layoutOf(model);
    this.thinking = thinking && {
      layout: layoutOf(model, thinking.opens),
      closes: model.tokenize(thinking.closes, true, 'trimLeadingSpace'),
    };
    this.slots = new Slots(context);
  }

  static async load(loading: Loading): Promise<Engine> {
    const context = await loadContext(loading);
    const governor = loading.threads ? undefined : new ThreadGovernor(context.idealThreads);
    return new Engine(context, governor, await describe(context, loading), loading.profile);
  }

  countTokens(text: string): number {
    return plainTokens(this.context.model, text).length;
  }

  async complete(request: Request, signal: AbortSignal): Promise<Completion> {
    signal.throwIfAborted();
    const startedAt = now();
    const thinking = request.thinkingTokens ? this.thinking : undefined;
    const prompt = (thinking?.layout ?? this.layout)(request.system, request.prompt);
    refuseOverflow(prompt.length + (thinking?.closes.length ?? 0), request, this.context.contextSize);
    const sequence = this.slots.take(request.system);
    const unread = await rewind(sequence, prompt);
    const batch = this.context.model.gpuLayers > 0 ? this.context.batchSize : CPU_BATCH;
    while (unread.length > batch) {
      this.beforeStep(signal);
      await sequence.evaluateWithoutGeneratingNewTokens(unread.splice(0, batch));
    }
    const thought = thinking && (await this.think(sequence, unread, request, thinking.closes, signal));
    const rest = thought ? [...prompt, ...thought.tokens, ...thinking.closes].slice(sequence.nextTokenIndex) : unread;
    const { firstTokenAt: repliedAt, ...reply } = await this.write(sequence, rest, request, signal);
    const firstTokenAt = thought?.firstTokenAt ?? repliedAt;
    const endedAt = now();
    return {
      ...reply,
      thought: thought && this.context.model.detokenize(thought.tokens).trim(),
      completionTokens: reply.completionTokens + (thought?.tokens.length ?? 0),
      promptTokens: prompt.length,
      promptMs: firstTokenAt.wall - startedAt.wall,
      completionMs: endedAt.wall - firstTokenAt.wall,
      processorMs: {
        prompt: firstTokenAt.processor - startedAt.processor,
        completion: endedAt.processor - firstTokenAt.processor,
      },
    };
  }

  private beforeStep(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (this.governor) this.context.model.llama.maxThreads = this.governor.next();
  }

  /** A thought that runs out of tokens or goes in circles is closed for the model, which must then answer. */
  private async think(
    sequence: LlamaContextSequence,
    unread: Token[],
    { thinkingTokens = 0, temperature, seed }: Request,
    [end]: Token[],
    signal: AbortSignal,
  ): Promise<{ tokens: Token[]; firstTokenAt?: Moment }> {
    const tokens: Token[] = [];
    let firstTokenAt: Moment | undefined;
    this.beforeStep(signal);
    for await (const token of sequence.evaluate(unread, { temperature, seed: seed >>> 0 })) {
      firstTokenAt ??= now();
      if (token === end) break;
      tokens.push(token);
      if (tokens.length >= thinkingTokens || isRepeating(this.context.model.detokenize(tokens))) break;
      this.beforeStep(signal);
    }
    return { tokens, firstTokenAt };
  }

  private async write(
    sequence: LlamaContextSequence,
    unread: Token[],
    { schema, maxTokens, temperature, seed }: Request,
    signal: AbortSignal,
  ): Promise<Reply> {
    const { model } = this.context;
    const grammar = await model.llama.createGrammar({ grammar: toGrammar(schema) });
    const grammarEvaluationState = new LlamaGrammarEvaluationState({ model, grammar });
    const tokens: Token[] = [];
    let text = '';
    let firstTokenAt: Moment | undefined;
    const reply = (stop: Completion['stop']): Reply => ({
      text,
      stop,
      completionTokens: tokens.length,
      firstTokenAt: firstTokenAt ?? now(),
    });

    this.beforeStep(signal);
    for await (const token of sequence.evaluate(unread, { grammarEvaluationState, temperature, seed: seed >>> 0 })) {
      firstTokenAt ??= now();
      tokens.push(token);
      text = spell(model, tokens);
      if (isWhole(text)) break;
      if (isRepeating(text)) return reply('repeating');
      if (tokens.length >= maxTokens) return reply('length');
      this.beforeStep(signal);
    }
    return reply('done');
  }
}
