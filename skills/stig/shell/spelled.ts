/**
 * Every command that a script spells out, for those who must not miss one. A trace leaves out what cannot run, and
 * gives up on a variable that may hold too many values. A script that means harm could hide behind either.
 */
import { LATE_NAME } from './commands.js';
import type { Search } from './options.js';
import { type Syntax, descendants, fields, syntaxOf } from './syntax.js';
import { ANY, type Lists, NAME, distinct } from './text.js';
import { Tracer } from './trace.js';
import { UNKNOWN } from './variables.js';

export interface Command {
  /** Without its folder, and without the wrappers before it. */
  program: string;
  args: string[];
}

export interface Spelled {
  commands: Command[];
  /** The files of input and output redirections. */
  reads: string[];
  writes: string[];
  /** Why some of what it runs cannot be known. */
  unread: string[];
}

const ACTS = /^(?:command|redirected_statement|file_redirect|for_statement|variable_assignment)$/;
/** It parts the values of one variable. To the shell it is white space, and it still shows inside quotes. */
const OR = '\v';

/** Also follows what nothing leads to, such as a function that is left for a login shell to call. */
class Thorough extends Tracer {
  private readonly reached = new Set<Syntax>();

  protected override follow(syntax: Syntax): void {
    super.follow(syntax);
    for (const node of descendants(syntax)) if (ACTS.test(node.type) && !this.reached.has(node)) this.run(node);
  }

  protected override run(node: Syntax, input?: string[], more?: Syntax[]): string[] {
    this.reached.add(node);
    return super.run(node, input, more);
  }

  /** A function of that name may not be defined on every way. */
  protected override call(argv: string[], input: string[], succeeds: boolean): string[] {
    if (this.functions.has(argv[0] ?? '')) this.program(argv, input);
    return super.call(argv, input, succeeds);
  }

  protected override builtin(name: string, args: string[], input: string[]): boolean {
    if (name !== 'trap') this.record([name, ...args]);
    return super.builtin(name, args, input);
  }

  /** A search by name is not meant for the folder in which it starts. */
  protected override foundBy({ found, expression }: Search): string[] {
    if (found.length === 0) return [ANY];
    const below = found.filter((path) => path.endsWith(NAME));
    return below.length > 0 && expression.some((word) => /^-i?name$/.test(word)) ? below : found;
  }
}

/** Relies neither on the order of statements nor on what a program prints: a variable is all its values at once. */
class Unordered extends Thorough {
  private readonly values = new Map<string, string[]>();

  override valueOf(name: string): Lists {
    const values = name === 'PWD' || name === '@' ? undefined : this.values.get(name)?.join(OR);
    return values ? [[values]] : UNKNOWN;
  }

  protected override set(name: string, value: Lists): void {
    this.values.set(name, distinct([...(this.values.get(name) ?? []), ...value.flat()]));
    super.set(name, value);
  }

  protected override oneOf(values: string[]): Lists {
    return [values];
  }

  override substitute(node: Syntax): string[] {
    super.substitute(node);
    return [ANY];
  }

  protected override xargs(args: string[], _input: string[], folders?: string[]): string[] {
    return super.xargs(args, [ANY], folders);
  }

  protected override command(node: Syntax, input: string[], more: Syntax[]): string[] {
    const isAmbiguous = ({ type, text }: Syntax): boolean =>
      type === 'variable_name' && (this.values.get(text)?.length ?? 0) > 1;
    if (fields(node, 'name').flatMap(descendants).some(isAmbiguous)) this.cannotRead(LATE_NAME);
    return super.command(node, input, more);
  }
}

export function spelledIn(script: string): Spelled {
  const tracers = [new Thorough(), new Unordered()];
  const traces = tracers.map((tracer) => tracer.trace(script));
  const apart = (word: string): string[] => word.split(OR);
  const calls = traces.flatMap(({ calls }) => calls.filter(({ indirect }) => !indirect));
  const all = [...new Map(calls.map(({ argv }) => [argv.join('\0'), argv])).values()].map(
    ([program = '', ...args]) => ({ program, args: args.flatMap(apart) }),
  );
  return {
    commands: all.filter(({ program }) => program !== '>'),
    reads: distinct(tracers.flatMap(({ reads }) => [...reads].flatMap(apart))),
    writes: all.flatMap(({ program, args }) => (program === '>' ? args : [])),
    unread: distinct(traces.flatMap(({ unread }) => unread)),
  };
}

/** What may stand before and after one line of a block, a branch of a `case` or a continued command. */
const OPENINGS = ['', 'case x in\n'];
const CLOSINGS = ['', '\n:', '\n:\nfi', '\nthen :\nfi', '\n:\ndone', '\ndo :\ndone', '\n:\n}', '\nesac'];

/** One line of a script, which need not be whole on its own. Nothing where no block makes it whole. */
export function spelledInLine(line: string): Spelled | undefined {
  // The parser would take such a keyword for the command.
  const rest = line.replace(/^\s*(?:(?:then|else|do)\s|el(?=if\s))/, '');
  const script = OPENINGS.flatMap((opening) => CLOSINGS.map((closing) => opening + rest + closing)).find(syntaxOf);
  return script === undefined ? undefined : spelledIn(script);
}
