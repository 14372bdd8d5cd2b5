/** The part of JSON Schema that every back end can enforce as a grammar. Every property is required. */
export type Schema =
  | { type: 'string'; minLength?: number; maxLength?: number }
  | { type: 'integer' | 'boolean' }
  | { const: string | number | boolean }
  | { enum: readonly (string | number | boolean)[] }
  | { type: 'array'; items: Schema; minItems?: number; maxItems?: number }
  | { type: 'object'; properties: Record<string, Schema> }
  | { oneOf: readonly Schema[] };

export interface Budgets {
  /** The known model that these are for, or "modest". */
  profile: string;
  replyTokens: number;
  /** For each piece of an item's history in a prompt. */
  historyCharacters: number;
  /** For a retry. */
  thinkingTokens: number;
}

/** Why a model serves worse than it could. */
export interface ModelWarning {
  reason: string;
  cure: string;
  /** It could take a night over a few rules. */
  tooSlow?: boolean;
}

export interface ModelInfo {
  name: string;
  /** SHA-256 of the weights; an endpoint does not tell it. */
  digest?: string;
  /** What computes, in words: "CUDA 13: NVIDIA RTX 4090, 61 of 61 layers", "CPU, 2 threads", "endpoint at ...". */
  device: string;
  contextTokens: number;
  /** Without them, a model gets the modest ones. */
  budgets?: Budgets;
  /** How many requests it serves at the same time. */
  sequences: number;
  /** Bytes that the weights and the context take; an endpoint does not tell them. */
  memory?: { ram: number; vram: number };
  warning?: ModelWarning;
}

/** One fresh session: nothing is remembered from one request to the next. */
export interface Request {
  system: string;
  prompt: string;
  schema: Schema;
  maxTokens: number;
  /** What it may think first, in free text, beside `maxTokens`. */
  thinkingTokens?: number;
  temperature: number;
  seed: number;
}

export interface Completion {
  /** JSON that fits the schema only when `stop` is "done". */
  text: string;
  stop: 'done' | 'length' | 'repeating' | 'misshapen';
  thought?: string;
  promptTokens: number;
  /** Those of the thought too. */
  completionTokens: number;
  /** Time spent reading the prompt, and writing the reply. */
  promptMs: number;
  completionMs: number;
  /** The same two in processor time, which other programs do not stretch, though other requests do. An endpoint does not tell it. */
  processorMs?: { prompt: number; completion: number };
}

/**
 * Starts on first use, and again after it dies. A dead process or endpoint throws `Outage('model')`;
 * missing or damaged weights throw `Refusal`, and a request that it will not serve `Declined`.
 */
export interface Model {
  info(signal: AbortSignal): Promise<ModelInfo>;
  countTokens(text: string, signal: AbortSignal): Promise<number>;
  complete(request: Request, signal: AbortSignal): Promise<Completion>;
  /** Refuses a server that holds less than `contextTokens`. Otherwise that shows only when a request needs it. */
  proveContext?(signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export type Advice = 'continue' | 'pivot' | 'needs_prerequisite' | 'escalate';

export interface ModelCall {
  item: string;
  role: 'worker' | 'reflector' | 'architect';
  model: ModelInfo;
  request: Request;
  completion: Completion;
}
