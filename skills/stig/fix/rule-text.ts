/** Reads a rule's prose, which is the authority on what a true fix looks like. */
import type { Rule } from '../scap/content/types.js';
import { squeeze } from '../subsystems/lines.js';

const SMALL_WORDS = /(?<=^| )(the|an?|to|is|are|of|be|and|that|this|should|must|following|with|if|by|in|for)(?= |$)/gi;

export function proseOf(rule: Rule): string {
  return `${rule.description}\n${rule.fixText}`;
}

export function pathsIn(text: string): string[] {
  const found = text.match(/(?<![\w/.:*-])\/(etc|boot|var|usr|run)\/[\w./+@*-]+/g) ?? [];
  return [...new Set(found.map((path) => path.replace(/[./]+$/, '')))].filter((path) => !/\.\.|\*/.test(path));
}

function isSentence(line: string): boolean {
  const small = line.match(SMALL_WORDS)?.length ?? 0;
  return small >= 2 || /\w:$/.test(line) || (small === 1 && /^[A-Za-z]+ [a-z]+ |[a-z]\.$/.test(line));
}

/** The lines of the text that are neither sentences nor commands to type, and so may be meant for a file. */
export function quotedLines(rule: Rule): string[] {
  // Long lines are wrapped after a backslash, or before an audit rule's next field.
  const lines = proseOf(rule)
    .replace(/\\\n|\n(?=\s*-[FSCk] )/g, ' ')
    .split('\n')
    .map(squeeze);
  const quoted = lines.filter((line) => line !== '' && !/^([$#] |sudo )/.test(line) && !isSentence(line));
  // The full stop of a sentence that ends with a quoted line.
  return [...new Set(quoted.map((line) => line.replace(/(?<=[a-z])\.$/, '')))];
}

/** The text cut down to about `budget` characters. Sentences with the most of `keywords` stay, in their order. */
export function digest(text: string, keywords: string[], budget: number): string {
  const flowing = text
    .split('\n')
    .map(squeeze)
    .filter(Boolean)
    .map((line) => (isSentence(line) || /^[a-z]+[.,]?$/.test(line) ? `${line} ` : `\n${line}\n`))
    .join('');
  const pieces = [...new Set(flowing.split(/(?<=[a-z)][.:]) +(?=[A-Z])|\s*\n\s*/).map(squeeze))].filter(Boolean);
  const weight = (piece: string): number =>
    keywords.filter((word) => piece.includes(word)).length * (isSentence(piece) ? 1 : 3) + Number(piece === pieces[0]);
  const kept = new Set<string>();
  let left = budget;
  for (const piece of pieces.toSorted((a, b) => weight(b) - weight(a))) {
    if (piece.length > left) continue;
    kept.add(piece);
    left -= piece.length;
  }
  return pieces.filter((piece) => kept.has(piece)).join('\n') || flowing.slice(0, budget);
}
