/** The lines that a program may print, where they can name files. All else is unknown text. */
import { posix } from 'node:path';
import { readArguments, readFind, readSed } from './options.js';
import { ANY, FRESH, NAME, isLiteral } from './text.js';

type Printer = (args: string[], input: string[]) => string[];

/** Stands for any line's number. */
const A_NUMBER = 1;
const GREP_VALUED = 'e f m A B C d D regexp file max-count include exclude exclude-dir';

const grep: Printer = (args, input) => {
  const { operands, has } = readArguments(args, GREP_VALUED);
  const files = has('e', 'f', 'regexp', 'file') ? operands : operands.slice(1);
  if (has('q', 'quiet')) return [];
  if (has('o', 'c', 'only-matching', 'count', 'h', 'no-filename', 'A', 'B', 'C')) return [ANY];
  const deep = has('r', 'R', 'recursive');
  if (
    has('n') &&
    files.length <= 1 &&
    !deep &&
    !has('H', 'l', 'L') &&
    files.every((file) => isLiteral(file.replaceAll(NAME, '')))
  )
    return [`${A_NUMBER}:${ANY}`];
  if (files.length === 0) return deep || has('n', 'b', 'l', 'L', 'H') ? [ANY] : input;
  const names = files.flatMap((file) => (deep ? [file, `${file}/${NAME}`] : [file]));
  if (has('l', 'L', 'files-with-matches', 'files-without-match')) return names;
  return has('H', 'with-filename') || (deep && files.every((file) => file.endsWith('/')))
    ? names.map((name) => `${name}:${ANY}`)
    : [ANY];
};

const cut: Printer = (args, input) => {
  const { operands, valuesOf } = readArguments(args, 'd f c b delimiter fields');
  const [mark = ''] = valuesOf('d', 'delimiter');
  const first = operands.length === 0 && /^[: ]$/.test(mark) && valuesOf('f', 'fields')[0] === '1';
  return first ? input.map((line) => line.split(mark)[0] ?? '') : [ANY];
};

const sed: Printer = (args) => {
  const { has, scripts, operands } = readSed(args);
  if (has('i', 'in-place')) return [];
  const onlyNames = has('n') && scripts.at(-1) === 'F' && scripts.slice(0, -1).every((one) => one.endsWith('!d'));
  return onlyNames && operands.length > 0 ? operands : [ANY];
};

const find: Printer = (args) => {
  const { found, expression, commands } = readFind(args, NAME);
  return commands.length > 0 || expression.some((word) => /^-(?:printf|ls)$/.test(word)) ? [ANY] : found;
};

const mktemp: Printer = (args) => {
  const { operands, has } = readArguments(args, 'p suffix');
  if (has('p', 'tmpdir', 'u')) return [ANY];
  return [operands[0] === undefined || has('t') ? `/tmp/${FRESH}` : `${posix.dirname(operands[0])}/${FRESH}`];
};

const picksLines: Printer = (args, input) => {
  const { operands, has } = readArguments(args, 'n k t');
  return operands.length === 0 && !has('c', 'bytes', 'count') ? input : [ANY];
};

const ofEachPath =
  (change: (path: string) => string): Printer =>
  (args) =>
    readArguments(args).operands.map((path) => (path.includes(ANY) ? ANY : change(path)));

const printf: Printer = ([format = '', ...values]) => (/^%s(?:\\[n0])$/.test(format) ? values : [ANY]);
const echo: Printer = (args) => {
  const text = args.join(' ').replace(/^(?:-[neE]+ )+/, '');
  return text.includes('\\') ? [ANY] : text.split('\n');
};
const silent: Printer = () => [];

const PRINTERS = new Map<string, Printer>(
  Object.entries({
    ...{ cut, sed, mktemp, printf, echo },
    ...{ sort: picksLines, uniq: picksLines, head: picksLines, tail: picksLines, cat: picksLines },
    ...{ true: silent, false: silent, ':': silent, exit: silent, return: silent, continue: silent, break: silent },
    // A search may find nothing, and then leaves a gap in the path that is built from it.
    grep: (args, input) => ['', ...grep(args, input)],
    find: (args, input) => ['', ...find(args, input)],
    basename: (args) => (args.length === 1 ? ofEachPath((path) => posix.basename(path))(args, []) : [ANY]),
    dirname: ofEachPath((path) => posix.dirname(path)),
    // The inventory follows the links in the configuration, and keeps what they lead to.
    readlink: (args) => (readArguments(args).has('f', 'e', 'm') ? ofEachPath((path) => path)(args, []) : [ANY]),
    realpath: ofEachPath((path) => path),
    authselect: ([verb]) => [verb === 'current' ? NAME : ANY],
    awk: ([program = '', ...files], input) =>
      files.length === 0 && /^\{\s*print \$\d\s*\}$/.test(program) && input.every((line) => line === NAME)
        ? input
        : [ANY],
  } satisfies Record<string, Printer>),
);

export function printedBy([name = '', ...args]: string[], input: string[]): string[] {
  return PRINTERS.get(name)?.(args, input) ?? [ANY];
}
