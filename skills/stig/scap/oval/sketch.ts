/** Turns a check's pattern into text that it matches, since a small model copies a pattern instead of reading it. */
import { holds, onlyCharacter } from './pcre-shape.js';
import { parsePattern, type Ranges, type Syntax } from './pcre-syntax.js';

/** Where the pattern leaves the text open. */
export const OPEN = '<value>';
const MAX_VARIANTS = 12;
/** Where the pattern allows a space and does not demand one. */
const SOFT = '\u00ad';

/**
 * The plainest texts that the pattern matches, one for each of its alternatives. `captured` goes in the place of the
 * last capture group, which is where checks pick out a setting's value.
 */
export function sketch(pattern: string, captured?: string): string[] {
  const tree = parsePattern(pattern);
  if (!tree) return [];
  const slot = captured === undefined ? undefined : valueGroups(tree).at(-1);

  const draw = (node: Syntax): string[] => {
    if (node === slot) return [captured ?? ''];
    switch (node.kind) {
      case 'characters':
        return [oneOf(node.ranges)];
      case 'group':
        if (!':>'.includes(node.form)) return [''];
        return node.branches.flatMap((branch) => branch.map(draw).reduce(joined, [''])).slice(0, MAX_VARIANTS);
      case 'repeat':
        if (node.min === 0 && !(slot && valueGroups(node).includes(slot))) return [gap(node.body)];
        if (node.max > 1 && isAnything(node.body)) return [gap(node.body) ? SOFT + OPEN + SOFT : OPEN];
        return draw(node.body).map((text) => text.repeat(Math.min(node.min || 1, 8)));
      case 'anchor':
        return [node.source === '^' ? '\n' : ''];
      case 'backreference':
        return [''];
    }
  };

  return [...new Set(draw(tree).map(tidy))];
}

function joined(starts: string[], ends: string[]): string[] {
  return starts.flatMap((start) => ends.map((end) => start + end)).slice(0, MAX_VARIANTS);
}

function classesIn(node: Syntax): Ranges[] {
  if (node.kind === 'characters') return [node.ranges];
  if (node.kind === 'repeat') return classesIn(node.body);
  return node.kind === 'group' ? node.branches.flat().flatMap(classesIn) : [];
}

/** The outermost capture groups, but for those that hold only blanks or a trailing comment. */
function valueGroups(node: Syntax): Syntax[] {
  if (node.kind === 'repeat') return valueGroups(node.body);
  if (node.kind !== 'group' || !':>'.includes(node.form)) return [];
  if (node.number === undefined) return node.branches.flat().flatMap(valueGroups);
  const first = classesIn(node)
    .map(oneOf)
    .find((text) => text.trim() !== '');
  return first === undefined || first === '#' ? [] : [node];
}

function isAnything(node: Syntax): boolean {
  return node.kind === 'characters' && holds(node.ranges, 'z') && holds(node.ranges, '7');
}

/** What stands for a part that may be left out: a line break or a space, where it could keep words apart. */
function gap(body: Syntax): string {
  if (body.kind === 'characters') return holds(body.ranges, ' ') ? (isAnything(body) ? ' ' : SOFT) : '';
  return classesIn(body).map(oneOf).includes('\n') ? '\n' : '';
}

function oneOf(ranges: Ranges): string {
  // A lone dot is nearly always a dot that the author did not escape.
  if (holds(ranges, ' ')) return holds(ranges, 'z') ? '.' : ' ';
  const only = onlyCharacter(ranges);
  if (only !== undefined) return only;
  const ends = ranges.flat().map((code) => String.fromCodePoint(code));
  if (ends.every((end) => /['"]/.test(end))) return '"';
  return ends.every((end) => /\s/.test(end)) ? '\n' : OPEN;
}

function tidy(text: string): string {
  return text
    .replace(/\u00ad+(?=[=,;"])|(?<=[=,"])\u00ad+/g, '')
    .replaceAll(SOFT, ' ')
    .replace(/(<value>)+/g, OPEN)
    .split('\n')
    .map((line) =>
      line
        .replace(/[ \t]+/g, ' ')
        .replace(/#$/, '')
        .trim(),
    )
    .filter(Boolean)
    .join('\n');
}
