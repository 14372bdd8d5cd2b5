/** The messages between the appliance and the process that holds the model. */
import type { ModelConfig } from '../config.js';
import type { Completion, ModelInfo, Request } from '../model.js';
import type { Profile } from '../weights/manifest.js';

export interface Loading extends Pick<ModelConfig, 'gpu' | 'threads' | 'context_tokens'> {
  path: string;
  profile: Profile;
}

export interface Loaded extends Pick<ModelInfo, 'device' | 'contextTokens' | 'memory'> {
  warning?: string;
}

export interface Calls {
  load: { input: Loading; output: Loaded };
  count: { input: string; output: number };
  complete: { input: Request; output: Completion };
}

export type Call = { [Name in keyof Calls]: { id: number; name: Name; input: Calls[Name]['input'] } }[keyof Calls];

export type ToChild = Call | { id: number; name: 'cancel' };

/** Every call gets one answer, a cancelled one too. A failure with a cure is a refusal. */
export type Answer = { id: number; output: unknown } | { id: number; failure: string; cure?: string };
