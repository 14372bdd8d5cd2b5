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

export type Calls = {
  load: (loading: Loading) => Promise<Loaded>;
  count: (text: string) => number;
  complete: (request: Request, signal: AbortSignal) => Promise<Completion>;
};
