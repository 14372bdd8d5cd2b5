import type { ModelConfig } from './config.js';
import { EndpointModel } from './endpoint/client.js';
import { apiKey } from './endpoint/http.js';
import { LlamaProcess } from './llama/client.js';
import type { Model } from './model.js';
import { profileOf } from './profile.js';
import { findWeights } from './weights/find.js';

/** Starts nothing until the first call. Paths in `config` are relative to `baseDir`. */
export function openModel(config: ModelConfig, baseDir: string): Model {
  return config.endpoint === undefined
    ? new LlamaProcess(config, baseDir)
    : new EndpointModel(config.endpoint, config, baseDir);
}

/** Refuses missing or damaged weights, an unknown profile or a missing key file, without loading or connecting. */
export async function checkModelFile(config: ModelConfig, baseDir: string): Promise<void> {
  profileOf(config, '');
  if (config.endpoint === undefined) await findWeights(config, baseDir);
  else apiKey(config, baseDir);
}
