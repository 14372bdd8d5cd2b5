/** How much a model is shown, and how much it may think and write. The manifest has this for each known model. */
import { basename } from 'node:path';
import type { ModelConfig } from './config.js';
import type { Budgets } from './model.js';
import { type Profile, knownModel, readManifest } from './weights/manifest.js';

/** What even a small model can take. */
const MODEST: Profile = { context_tokens: 16_384, reply_tokens: 600, history_characters: 600 };

/** Servers spell one model `google/gemma-4-31B-it`, `gemma4:31b` or `gemma-4-31B_q4_0-it.gguf`. */
const bare = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** `name` is what the weights or the endpoint call the model. */
export function profileOf(config: ModelConfig, name: string): Profile & { name: string } {
  const known =
    config.profile === undefined
      ? readManifest().models.find((model) => bare(basename(name)).includes(bare(model.name)))
      : knownModel(config.profile, 'or leave out profile under [model]');
  const { thinking, ...rest } = known?.profile ?? MODEST;
  const tokens = config.thinking_tokens ?? thinking?.tokens;
  return { ...rest, name: known?.name ?? 'modest', thinking: thinking && tokens ? { ...thinking, tokens } : undefined };
}

export function budgetsOf({ name, ...profile }: Profile & { name: string } = { ...MODEST, name: 'modest' }): Budgets {
  return {
    profile: name,
    replyTokens: profile.reply_tokens,
    historyCharacters: profile.history_characters,
    thinkingTokens: profile.thinking?.tokens ?? 0,
  };
}

/** A brief with some history. */
const USUAL_PROMPT_TOKENS = 4096;

/** The smallest context in which a model has its whole reply and its whole thought. */
export function roomToThink({ reply_tokens: reply, thinking }: Profile): number {
  return USUAL_PROMPT_TOKENS + reply + (thinking?.tokens ?? 0);
}
