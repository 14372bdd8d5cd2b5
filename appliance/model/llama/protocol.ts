/** The messages between the appliance and the process that holds the model. */
import type { ModelConfig } from '../config.js';
import type { Completion, ModelInfo, Request } from '../model.js';
import type { Profile } from '../weights/manifest.js';
import type { Cuda } from './cuda/choose.js';

export interface Loading extends Pick<ModelConfig, 'gpu' | 'threads' | 'context_tokens' | 'sequences' | 'cache_bits'> {
  path: string;
  profile: Profile;
  /** Absent where the config names another device. */
  cuda?: Cuda;
}

export type Loaded = Pick<ModelInfo, 'device' | 'contextTokens' | 'sequences' | 'memory' | 'warning'>;

export interface Calls {
  load: { input: Loading; output: Loaded };
  count: { input: string; output: number };
  complete: { input: Request; output: Completion };
}

export type Call = { [Name in keyof Calls]: { id: number; name: Name; input: Calls[Name]['input'] } }[keyof Calls];

export type ToChild = Call | { id: number; name: 'cancel' };

/** Every call gets one answer, a cancelled one too. A failure with a cure is a refusal. */
export type Answer =
  { id: number; output: unknown } | { id: number; failure: string; cure?: string; declined?: boolean };
