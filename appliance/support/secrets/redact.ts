/** Takes secrets out of text that is to be stored, reported or put in a prompt. */
import { namedSecrets } from './named.js';
import { shapedSecrets } from './shapes.js';
import type { Span } from './span.js';
import { vendorTokens } from './vendors.js';

export const REDACTED = '[redacted]';

function* placesOf(word: string, text: string): Generator<Span> {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) yield [at, at + word.length];
}

/** In order, and apart from each other. `known` are secrets that are found wherever they stand. */
export function findSecrets(text: string, known: string[] = []): Span[] {
  // With the earlier marks among them, a second pass changes nothing.
  const literal = [REDACTED, ...known].flatMap((word) => (word ? [...placesOf(word, text)] : []));
  const found = [...literal, ...namedSecrets(text), ...shapedSecrets(text), ...vendorTokens(text)];
  const joined: Span[] = [];
  for (const [start, end] of found.sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) joined.push([start, end]);
  }
  return joined;
}

/** Line breaks stay, so line numbers hold. */
export function maskSpans(text: string, spans: Span[]): string {
  const masked = spans.map(
    ([start, end], at) =>
      text.slice(spans[at - 1]?.[1] ?? 0, start) + text.slice(start, end).replace(/[^\r\n]+/g, REDACTED),
  );
  return masked.join('') + text.slice(spans.at(-1)?.[1] ?? 0);
}

export function redact(text: string, known: string[] = []): string {
  return maskSpans(text, findSecrets(text, known));
}

export function holdsSecret(text: string, known: string[] = []): boolean {
  return redact(text, known) !== text;
}
