/** A line that is in a fix's way may also do work of the site's, which no guard would miss. This tells the two apart. */
import { assigned } from '../../subsystems/lines.js';

export interface Part {
  text: string;
  /** The line as it is without this part. */
  without: string;
}

const QUOTED = String.raw`'[^']*'|"[^"]*"`;
const COMMAND = new RegExp(String.raw`(?![\s&])(?:${QUOTED}|(?!\s*(?:;|&&)).)+`, 'g');
const WORD = new RegExp(String.raw`(?:${QUOTED}|\S)+`, 'g');
/** An option with its argument, or one member of a list. */
const MEMBER = new RegExp(String.raw`-\S+(?:\s+(?!-)(?:${QUOTED}|\S)+)?|[^\s,]+`, 'g');
/** Its commands depend on each other. */
const CONDITIONAL = /(?:^|\s)(?:\[\[?|test|if|for|while|case)\s/;
const TAKES_FILES = /\b(?:rm|chmod|chown|chgrp)\s/;

type Span = [from: number, to: number];

function spans(pattern: RegExp, text: string, offset = 0): Span[] {
  return [...text.matchAll(pattern)].map(({ 0: found, index }) => [offset + index, offset + index + found.length]);
}

function spansOf(line: string): Span[] {
  if (CONDITIONAL.test(line)) return [];
  const commands = spans(COMMAND, line);
  if (commands.length > 1) return commands;
  const [, head = '', quote = '', value = line] = (assigned(line) && /^([^=]*=\s*)(["']?)(.*)\2$/.exec(line)) || [];
  const offset = head.length + quote.length;
  if (head && !/^Exec/.test(head)) return spans(MEMBER, value, offset);
  const operand = TAKES_FILES.test(value) ? /^\// : /^[\w./-]+=/;
  return spans(WORD, value, offset).filter(([from, to], at) => at > 0 && operand.test(line.slice(from, to)));
}

/** The commands, options or values of a line that has several. */
export function partsOf(line: string): Part[] {
  const all = spansOf(line);
  if (all.length < 2) return [];
  return all.map(([from, to], at) => {
    // One of the separators beside it goes too.
    const before = at > 0 ? (/[\s,;&]*$/.exec(line.slice(0, from))?.[0].length ?? 0) : 0;
    const after = at > 0 ? 0 : (/^[\s,;&]*/.exec(line.slice(to))?.[0].length ?? 0);
    return { text: line.slice(from, to), without: line.slice(0, from - before) + line.slice(to + after) };
  });
}
