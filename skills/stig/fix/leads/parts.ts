/** A line that is in a fix's way may also do work of the site's, which no guard would miss. This tells the two apart. */
import { blanked } from '../../shell/syntax.js';
import { everyOf } from '../../subsystems/index.js';
import { assigned } from '../../subsystems/lines.js';

export interface Part {
  text: string;
  /** The line as it is without this part. */
  without: string;
}

// A line may be a setting or a unit's as well as shell. These patterns see it with all that is quoted blanked.
const COMMAND = /(?![\s&])(?:(?!\s*(?:;|&&)).)+/g;
const WORD = /\S+/g;
/** An option with its argument, or one member of a list. */
const MEMBER = /-\S+(?:\s+(?!-)\S+)?|[^\s,]+/g;
/** Its commands depend on each other. */
const CONDITIONAL = /(?:^|\s)(?:\[\[?|test|if|for|while|case)\s/;
const ONE_RULE = new RegExp(String.raw`\b(?:${everyOf('takeOneRule').join('|')})\s`);
/** It changes how a command works, and the command is the site's. */
const OVERRIDE = /(?<=\s)-o\s*(?:["'$]|[\w:.-]+=)\S*/g;
const TAKES_FILES = /\b(?:rm|chmod|chown|chgrp)\s/;

type Span = [from: number, to: number];

function spans(pattern: RegExp, text: string, offset = 0): Span[] {
  return [...blanked(text).matchAll(pattern)].map(({ 0: found, index }) => [
    offset + index,
    offset + index + found.length,
  ]);
}

const several = (all: Span[]): Span[] => (all.length > 1 ? all : []);

function spansOf(line: string): Span[] {
  if (CONDITIONAL.test(line)) return [];
  const commands = spans(COMMAND, line);
  if (commands.length > 1) return commands;
  if (ONE_RULE.test(line)) return [];
  const [, head = '', quote = '', value = line] = (assigned(line) && /^([^=]*=\s*)(["']?)(.*)\2$/.exec(line)) || [];
  const offset = head.length + quote.length;
  if (head && !/^Exec/.test(head)) return several(spans(MEMBER, value, offset));
  const overrides = spans(OVERRIDE, value, offset).filter(([from, to]) => line.slice(from, to).includes('='));
  if (overrides.length > 0) return overrides;
  const operand = TAKES_FILES.test(value) ? /^\// : /^[\w./-]+=/;
  return several(spans(WORD, value, offset).filter(([from, to], at) => at > 0 && operand.test(line.slice(from, to))));
}

/** The commands, options or values that a line can do without, one at a time. */
export function partsOf(line: string): Part[] {
  return spansOf(line).map(([from, to]) => {
    // One of the separators beside it goes too.
    const before = /[\s,;&]*$/.exec(line.slice(0, from))?.[0].length ?? 0;
    const after = before > 0 ? 0 : (/^[\s,;&]*/.exec(line.slice(to))?.[0].length ?? 0);
    return { text: line.slice(from, to), without: line.slice(0, from - before) + line.slice(to + after) };
  });
}
