/** Makes the model answer alike where two arms ask alike, so that they differ only in what they were given. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Completion, Model } from '../appliance/model/model.js';
import { sha256 } from '../appliance/support/digest.js';
import { writeJson } from './results.js';

/** A request's seed depends only on its words and on how often they were sent, so that arms can share a reply. */
export function seededBy(seed: number, model: Model): Model {
  const sent = new Map<string, number>();
  return {
    ...model,
    complete(request, signal) {
      const times = (sent.get(request.prompt) ?? 0) + 1;
      sent.set(request.prompt, times);
      const own = parseInt(sha256(`${seed} ${times} ${request.prompt}`).slice(0, 7), 16);
      return model.complete({ ...request, seed: own }, signal);
    },
  };
}

/** Asks the model each request once, also across interruptions. Each reply is a file in `folder`. */
export function remembering(model: Model, folder: string): Model {
  return {
    info: (signal) => model.info(signal),
    countTokens: (text, signal) => model.countTokens(text, signal),
    close: () => model.close(),
    async complete(request, signal) {
      const { name, digest } = await model.info(signal);
      const file = join(folder, `${sha256(JSON.stringify([name, digest, request]))}.json`);
      if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')) as Completion;
      const reply = await model.complete(request, signal);
      writeJson(file, reply);
      return reply;
    },
  };
}
