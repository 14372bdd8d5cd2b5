/** Parts a program's arguments into options and operands, as GNU's programs do. */
export interface Arguments {
  operands: string[];
  /** Whether one of these options is there. A short one is a letter, and a long one has no dashes. */
  has: (...names: string[]) => boolean;
  valuesOf: (...names: string[]) => string[];
}

/** `valued` names the options that take a value, and `attached` the letter whose value is optional. */
export function readArguments(args: string[], valued = '', attached = ''): Arguments {
  const takesValue = new Set(valued.split(' '));
  const options: [name: string, value: string][] = [];
  const operands: string[] = [];
  const rest = [...args];
  for (let arg; (arg = rest.shift()) !== undefined;) {
    const [, long, value] = /^--([^=]+)(?:=([^]*))?$/.exec(arg) ?? [];
    if (arg === '--') operands.push(...rest.splice(0));
    else if (long) options.push([long, value ?? ((takesValue.has(long) && rest.shift()) || '')]);
    else if (!/^-./.test(arg)) operands.push(arg);
    else
      for (let at = 1; at < arg.length; at++) {
        const letter = arg.charAt(at);
        const last = takesValue.has(letter) || letter === attached;
        options.push([letter, last ? arg.slice(at + 1) || (letter !== attached && rest.shift()) || '' : '']);
        if (last) break;
      }
  }
  // A long option may be cut short.
  const valuesOf = (...names: string[]): string[] =>
    options
      .filter(([name]) => names.some((one) => one === name || (name.length > 1 && one.startsWith(name))))
      .map(([, value]) => value);
  return { operands, valuesOf, has: (...names) => valuesOf(...names).length > 0 };
}

export function readSed(args: string[]): Arguments & { scripts: string[] } {
  const read = readArguments(args, 'e f l expression file line-length', 'i');
  const given = read.valuesOf('e', 'expression');
  return given.length > 0
    ? { ...read, scripts: given }
    : { ...read, scripts: read.operands.slice(0, 1), operands: read.operands.slice(1) };
}

export interface Search {
  /** What it may find, each with the root that it was given. */
  found: string[];
  /** The tests and actions, but for the commands. */
  expression: string[];
  commands: { argv: string[]; inFolder: boolean }[];
}

export function readFind(args: string[], below: string): Search {
  const rest = args.slice(args.findIndex((arg) => !/^-[HLP]$/.test(arg)));
  const end = rest.findIndex((arg) => /^(?:-|[(!]$)/.test(arg));
  const roots = rest.splice(0, end < 0 ? rest.length : end);
  const search: Search = { found: [], expression: [], commands: [] };
  for (let arg; (arg = rest.shift()) !== undefined;) {
    if (!/^-(?:exec|ok)(?:dir)?$/.test(arg)) search.expression.push(arg);
    else {
      const last = rest.findIndex((word, at) => word === ';' || (word === '+' && rest[at - 1] === '{}'));
      search.commands.push({ argv: rest.splice(0, last < 0 ? rest.length : last), inFolder: arg.endsWith('dir') });
    }
  }
  const words = ` ${search.expression.join(' ')} `;
  // A root that is known to be a folder is no file.
  const skipsRoot = (root: string): boolean =>
    / -mindepth [1-9]/.test(words) ||
    (/\/$|^\/etc$/.test(root) && / -type f /.test(words) && !/ (?:-o|-or|!|-not) -type /.test(words));
  search.found = (roots.length > 0 ? roots : ['.']).flatMap((root) => [
    ...(skipsRoot(root) ? [] : [root]),
    ...(words.includes(' -maxdepth 0 ') ? [] : [`${root.replace(/\/$/, '')}/${below}`]),
  ]);
  return search;
}
