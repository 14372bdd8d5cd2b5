/** Finds the configured weights, and refuses them unless they are whole. */
import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { sha256 } from '../../support/digest.js';
import { Refusal, messageOf } from '../../errors.js';
import type { ModelConfig } from '../config.js';
import { digestOf } from './digest.js';
import { ggufFlaw } from './gguf.js';
import { type Pinned, knownModel, modelsFolder } from './manifest.js';

export interface Weights {
  name: string;
  path: string;
  digest: string;
}

/** What keeps the file from being the pinned one, in words that follow its name; undefined if nothing does. */
export async function pinFlaw(path: string, pin: Pinned, signal?: AbortSignal): Promise<string | undefined> {
  if (!existsSync(path)) return 'is missing';
  const { size } = statSync(path);
  if (size < pin.bytes) return `is cut off: it has ${size} of ${pin.bytes} bytes`;
  if (size > pin.bytes) return `has ${size} bytes instead of ${pin.bytes}`;
  const digest = await digestOf(path, signal);
  return digest === pin.sha256 ? undefined : `is damaged: its SHA-256 is ${digest} instead of ${pin.sha256}`;
}

async function findKnown(config: ModelConfig, baseDir: string, signal?: AbortSignal): Promise<Weights> {
  const model = knownModel(config.name);
  const path = join(modelsFolder(config, baseDir), model.file);
  const flaw = await pinFlaw(path, model, signal);
  if (flaw === undefined) return { name: model.name, path, digest: model.sha256 };
  throw new Refusal(
    `The model ${model.name} cannot be used: ${path} ${flaw}.`,
    `Run "stigwright model pull ${model.name}", here or on a connected machine from which you carry the file in. ` +
      'To work without a model, run with --no-model.',
  );
}

/** A large model may come as NAME-00001-of-00003.gguf and its siblings. */
function partsOf(path: string): string[] {
  const [, stem, count] = /^(.*)-\d{5}-of-(\d{5})\.gguf$/.exec(path) ?? [];
  if (!Number(count)) return [path];
  return Array.from({ length: Number(count) }, (_, n) => `${stem}-${String(n + 1).padStart(5, '0')}-of-${count}.gguf`);
}

async function findFile(file: string, name: string | undefined, signal?: AbortSignal): Promise<Weights> {
  const parts = partsOf(file);
  for (const part of parts) {
    const found = statSync(part, { throwIfNoEntry: false });
    const flaw = found?.isFile() ? await ggufFlaw(part) : found ? 'is not a file' : 'is missing';
    if (flaw === undefined) continue;
    throw new Refusal(
      `The model file ${part} ${flaw}.`,
      'Copy the whole GGUF file there again, or correct file under [model].',
    );
  }
  const digests = (await Promise.all(parts.map((part) => digestOf(part, signal)))).join('');
  return {
    name: name ?? basename(file, '.gguf'),
    path: parts[0] ?? file,
    digest: parts.length === 1 ? digests : sha256(digests),
  };
}

export async function findWeights(config: ModelConfig, baseDir: string, signal?: AbortSignal): Promise<Weights> {
  try {
    return config.file === undefined
      ? await findKnown(config, baseDir, signal)
      : await findFile(resolve(baseDir, config.file), config.name, signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Refusal) throw error;
    throw new Refusal(`The model cannot be read: ${messageOf(error)}`, 'Let this account read the file.');
  }
}
