/** The tokens of known services, by secretlint's rules. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Span } from './span.js';

/** As much of secretlint's interface as these rules use. Its own runner is asynchronous, and they are not. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator: () => () => undefined; report: (found: { range: Span }) => void },
    options: object,
  ): { file(source: { content: string; filePath: string }): void };
}

/**
 * The other rules read files, let a comment in the text switch them off, or report more or less than the secret, such
 * as a whole URL. named.ts and shapes.ts find what they would.
 */
const USED = /-(?:1password|anthropic|github|linear|openai|sendgrid|shopify|slack)$/;

const found: Span[] = [];
const scanners = (rules as unknown as Rule[])
  .filter(({ meta }) => USED.test(meta.id))
  .map((rule) =>
    rule.create({ createTranslator: () => () => undefined, report: ({ range }) => found.push(range) }, {}),
  );

export function vendorTokens(content: string): Span[] {
  for (const scanner of scanners) scanner.file({ content, filePath: '' });
  return found.splice(0);
}
