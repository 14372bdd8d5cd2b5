/** What every back end does to a request before a model sees it. */
import { Declined } from '../errors.js';
import type { Request } from './model.js';

const CHAT_MARKER = /<(?=[|｜][^\s<>]*>|[^\s<>]*[|｜]>|(?:start|end)_of_turn>)/g;

/** Splits chat markers such as `<|im_end|>` with a zero-width space, so that quoted text cannot end a turn. */
export function defuse(text: string): string {
  return text.replace(CHAT_MARKER, '<\u200b');
}

export const OVERFLOW_CURE = 'Raise context_tokens under [model], or use a model with a larger context.';

export const mostTokens = ({ maxTokens, thinkingTokens = 0 }: Request): number => maxTokens + thinkingTokens;

/** Left alone, a back end would drop the start of the prompt without a word. */
export function refuseOverflow(promptTokens: number, request: Request, contextTokens: number): void {
  const maxTokens = mostTokens(request);
  if (promptTokens + maxTokens <= contextTokens) return;
  throw new Declined(
    `A prompt of ${promptTokens} tokens and a reply of up to ${maxTokens} do not fit the model's context of ${contextTokens}.`,
    OVERFLOW_CURE,
  );
}

export function messagesOf({ system, prompt }: Request): { role: string; content: string }[] {
  return [
    { role: 'system', content: defuse(system) },
    { role: 'user', content: defuse(prompt) },
  ];
}
