/** Expands the words of a script as the shell would, as far as that can be done without running it. */
import { type Syntax, parts } from './syntax.js';
import { ANY, type Lists, isLiteral, product, union } from './text.js';
import { UNKNOWN } from './variables.js';

export interface Surroundings {
  valueOf(name: string): Lists;
  /** Follows the commands in it, and gives the lines that they may print. */
  substitute(node: Syntax): string[];
  /** Follows whatever commands are nested in it. */
  visit(node: Syntax): void;
  cannotRead(why: string): void;
}

/** Braces and commas that are not quoted, until they are expanded. */
const [OPEN, COMMA, CLOSE] = ['\uE010', '\uE011', '\uE012'];
const MARKS: Record<string, string> = { '{': OPEN, ',': COMMA, '}': CLOSE };
const GROUP = new RegExp(`${OPEN}([^${OPEN}${CLOSE}]*${COMMA}[^${OPEN}${CLOSE}]*)${CLOSE}`);

function braces(word: string, depth = 0): string[] {
  const found = GROUP.exec(word);
  if (!found) return [word.replaceAll(OPEN, '{').replaceAll(COMMA, ',').replaceAll(CLOSE, '}')];
  if (depth > 3) return [ANY];
  return (found[1] ?? '').split(COMMA).flatMap((one) =>
    braces(
      word.replace(GROUP, () => one),
      depth + 1,
    ),
  );
}

/** The last word of the left runs into the first of the right. */
function adjoin(left: string[], right: string[]): string[] {
  if (left.length === 0 || right.length === 0) return [...left, ...right];
  return [...left.slice(0, -1), `${left.at(-1)}${right[0]}`, ...right.slice(1)];
}

export const UNSEEN_COMMAND = 'it has a command in backquotes where the parser sees none';
export const hasBackquote = (text: string): boolean => text.replace(/\\[^]/g, '').includes('`');

/** `${text#pattern}` and its kin, for plain text and a pattern with no more than stars. */
function trimmed(text: string, operator: string, pattern: string): string {
  if (operator === '%%' && pattern === ':*') return text.split(':')[0] ?? '';
  if (operator === '##' && pattern === '*/' && !text.includes(ANY)) return text.replace(/.*\//s, '');
  if (!isLiteral(text) || !/^[\w./:*-]+$/.test(pattern)) return ANY;
  const matches = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
  const cuts = [...Array(text.length + 1).keys()];
  if (operator === '##' || operator === '%') cuts.reverse();
  return operator.startsWith('#')
    ? text.slice(cuts.find((at) => matches.test(text.slice(0, at))) ?? 0)
    : text.slice(
        0,
        cuts.find((at) => matches.test(text.slice(at))),
      );
}

/** Unknown text may have been any number of words. */
export function shifted(list: string[], count: number): string[] {
  return list.slice(0, count).includes(ANY) || Number.isNaN(count) ? [ANY] : list.slice(count);
}

function expansion(node: Syntax, around: Surroundings): Lists {
  const [, name = '', index, operator = '', rest = ''] =
    /^\s*\$\{?(\w+|[@*])(\[[^\]]*\])?(:?-|##?|%%?)?([^]*?)\}?$/.exec(node.text) ?? [];
  const assigned = /^\s*\$\{\w+:?=/.test(node.text);
  if (assigned) around.cannotRead('it sets a variable inside an expansion');
  for (const inner of parts(node)) around.visit(inner);
  const from = /^@:(\d+)$/.exec(name + rest)?.[1];
  if (from) return around.valueOf('@').map((list) => shifted(list, Number(from) - 1));
  if (!name || (rest && !operator)) return UNKNOWN;
  const place = /^[1-9]\d*$/.test(name) ? Number(name) - 1 : undefined;
  const whole = /^[@*]$/.test(name);
  const lists = around.valueOf(whole || place !== undefined ? '@' : name).flatMap((list): Lists => {
    if (whole || index === '[@]' || index === '[*]') return [list];
    if (index !== undefined) return [[''], ...list.map((one) => [one])];
    return [[shifted(list, place ?? 0)[0] ?? '']];
  });
  if (/[#%]/.test(operator)) return lists.map((list) => list.map((text) => trimmed(text, operator, rest)));
  if (!operator) return union(lists);
  const given = lists.filter((list) => list.join(''));
  const fallback = /^[\w./-]*$/.test(rest) ? rest : ANY;
  return union(given, given.length < lists.length ? [[fallback], ...(operator === '-' ? [['']] : [])] : []);
}

function split(lists: Lists, around: Surroundings): Lists {
  const separators = around
    .valueOf('IFS')
    .flat()
    .join('')
    .replace(/[^:,;=|]/g, '');
  const between = new RegExp(`[\\s${separators}]+`);
  return lists.map((list) => list.flatMap((text) => text.split(between)));
}

function quoted(node: Syntax, around: Surroundings): Lists {
  const pieces: Lists[] = [];
  let at = 1;
  const literalTo = (end: number): void => {
    pieces.push([[node.text.slice(at, end).replace(/\\\n|\\(["$`\\])/g, '$1')]]);
  };
  for (const part of parts(node).filter(({ type }) => type !== 'string_content')) {
    // The parser counts the space before an expansion as part of it.
    literalTo(part.start - node.start + part.text.search(/\S/));
    pieces.push(piece(part, around, false));
    at = part.start - node.start + part.text.length;
  }
  literalTo(-1);
  return product(pieces, adjoin);
}

function piece(node: Syntax, around: Surroundings, splits: boolean): Lists {
  const splitting = (lists: Lists): Lists => (splits ? split(lists, around) : lists);
  switch (node.type) {
    case 'word':
    case 'number':
      if (hasBackquote(node.text)) around.cannotRead(UNSEEN_COMMAND);
      return [
        [node.text.replace(/^~/, ANY).replace(/\\([^])|[{,}]/g, (mark, plain?: string) => plain ?? MARKS[mark] ?? '')],
      ];
    case 'raw_string':
      return [[node.text.slice(1, -1)]];
    case 'ansi_c_string':
      return [[node.text.slice(2, -1).replace(/\\[^]/g, (code) => ({ '\\n': '\n', '\\t': '\t' })[code] ?? ANY)]];
    case 'string':
      return quoted(node, around);
    case 'command_name':
    case 'concatenation':
      return product(
        node.children.map((part) => piece(part, around, splits)),
        adjoin,
      );
    case '$':
      return [['$']];
    case 'simple_expansion':
    case 'expansion':
      return splitting(expansion(node, around));
    case 'command_substitution':
      return splitting(union(around.substitute(node).map((line) => [line])));
    default:
      around.visit(node);
      return UNKNOWN;
  }
}

/** The arguments that these words may become. */
export function argumentsOf(words: Syntax[], around: Surroundings): Lists {
  const expanded = words.map((word) => {
    const lists = piece(word, around, true).map((list) => list.flatMap((text) => braces(text)));
    return /["']/.test(word.text) ? lists : lists.map((list) => list.filter(Boolean));
  });
  return product(expanded, (left, right) => [...left, ...right]);
}

const NOTHING_KNOWN: Surroundings = { valueOf: () => UNKNOWN, substitute: () => [ANY], visit() {}, cannotRead() {} };

/** The arguments that one word becomes, if neither a variable nor a command has a part in them. */
export function fixedArguments(word: Syntax): string[] | undefined {
  const args = argumentsOf([word], NOTHING_KNOWN).flat();
  return args.some((arg) => arg.includes(ANY)) ? undefined : args;
}

/** The text that one word may become where it is not split, as in an assignment. */
export function textsOf(word: Syntax | undefined, around: Surroundings): string[] {
  if (!word) return [''];
  return piece(word, around, false).map((list) => braces(list.join(' ').replaceAll(COMMA, ',')).join(''));
}
