/** What an OVAL entity accepts. */
import { matches } from './pcre.js';
import { sketch } from './sketch.js';
import type { EntityView, ObjectView } from './types.js';

export function entity(holder: ObjectView | EntityView[] | undefined, name: string): EntityView | undefined {
  return (Array.isArray(holder) ? holder : holder?.entities)?.find((found) => found.name === name);
}

/** As the scanner reads a file: line by line. */
export function finds(pattern: string | undefined, text: string): boolean {
  return pattern !== undefined && matches(pattern, text, 'm') === true;
}

/** The values that satisfy the entity; for a pattern, the plainest ones. */
export function examples(condition: EntityView | undefined): string[] {
  if (condition?.operation !== 'pattern match') return condition?.values ?? [];
  return condition.values.flatMap((value) => sketch(value));
}

export function takesAnyText(pattern: string | undefined): boolean {
  return finds(pattern, 'any\u00a0words at all');
}
