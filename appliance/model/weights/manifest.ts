/** The models that are known by name: where each comes from, and what its bytes must be. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { packagePath } from '../../support/assets.js';
import { Refusal } from '../../errors.js';
import type { ModelConfig } from '../config.js';

const pinned = z.strictObject({ file: z.string(), bytes: z.int(), sha256: z.hash('sha256') });

const profile = z.strictObject({
  /** The most that a local model is given, where memory allows. */
  context_tokens: z.int(),
  reply_tokens: z.int(),
  history_characters: z.int(),
  /** The markers are what the model writes around a thought. */
  thinking: z.strictObject({ tokens: z.int(), opens: z.string(), closes: z.string() }).optional(),
});

const conversion = z.strictObject({
  architecture: z.string(),
  pre_tokenizer: z.string(),
  quantisation: z.string(),
  from: z.array(pinned),
});

const known = pinned.extend({
  name: z.string(),
  about: z.string(),
  license: z.string(),
  repo: z.string(),
  revision: z.string(),
  profile,
  /** Present where the repository holds safetensors, from which the file is made here. */
  convert: conversion.optional(),
});

const manifest = z.strictObject({ version: z.literal(1), default: z.string(), models: z.array(known) });

export type Pinned = z.output<typeof pinned>;
export type Profile = z.output<typeof profile>;
export type KnownModel = z.output<typeof known>;

export function readManifest(): z.output<typeof manifest> {
  return manifest.parse(JSON.parse(readFileSync(packagePath('models/manifest.json'), 'utf8')));
}

export function knownModel(
  name: string | undefined,
  otherwise = 'or set file under [model] to any GGUF file',
): KnownModel {
  const { models, default: usual } = readManifest();
  const found = models.find((model) => model.name === (name ?? usual).toLowerCase());
  if (found) return found;
  throw new Refusal(
    `There is no model named "${name}".`,
    `Name ${models.map((model) => model.name).join(' or ')}, ${otherwise}.`,
  );
}

export function modelsFolder(config: ModelConfig, baseDir: string): string {
  const fromEnvironment = process.env.STIGWRIGHT_MODELS;
  return config.folder === undefined && fromEnvironment
    ? resolve(fromEnvironment)
    : resolve(baseDir, config.folder ?? 'models');
}
