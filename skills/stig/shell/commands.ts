/** Follows one command whose words are expanded: the shell's own, a wrapper such as sudo or xargs, or a program. */
import { posix } from 'node:path';
import { type Search, readArguments, readFind } from './options.js';
import { printedBy } from './printed.js';
import type { Syntax } from './syntax.js';
import { ANY, type Lists, NAME, isLiteral, pathOf, shown, union } from './text.js';
import { UNKNOWN, Ways } from './variables.js';
import { shifted } from './words.js';
import { ELSEWHERE, inlineScript, runsUnseenScript, unwrapped } from './wrappers.js';

export interface Call {
  /** The program without its folder, and its arguments. An output redirection is the program `>`. */
  argv: string[];
  /** Where it runs. */
  folder: string;
  /** What it runs is listed too, but may not act as it would when run plainly: `sh -c`, chroot, a site's own `rm`. */
  indirect?: boolean;
}

const SETS_NOTHING = /^(?:shopt|umask|wait|exit|let)$/;
const SYSTEM_FOLDER = /^(?:\/usr(\/local)?)?\/(?:s?bin|lib(?:exec)?)\//;
export const LATE_NAME = 'the name of a command is only known at run time';

export abstract class Commands extends Ways {
  readonly calls = new Map<string, Call>();
  readonly unread = new Set<string>();
  protected readonly traps = new Set<string>();
  /** The functions that are being followed, each with the variables that its own hide. */
  protected readonly frames: { body: Syntax; hidden: Map<string, Lists>; succeeds: boolean }[] = [];
  /** The command that is being followed. */
  protected current?: Syntax;
  /** The command whose failure is being left out of account. */
  protected succeeds?: Syntax;
  /** The last command that was reached only because another failed. */
  protected afterFailure?: Syntax;
  protected stopsAtError = false;

  protected abstract script(text: string): void;

  cannotRead(why: string): void {
    this.unread.add(why);
  }

  protected record(argv: string[], folders = this.valueOf('PWD').flat(), indirect = false): void {
    for (const folder of folders.length > 0 ? folders : [ANY])
      this.calls.set([folder, ...argv].join('\0'), { argv, folder, indirect });
  }

  /** A function that is taken to succeed does not return a failure. */
  private isRuledOut(name: string, [status]: string[]): boolean {
    const fails = status === undefined ? this.current === this.afterFailure : /^[1-9]$/.test(status);
    return name === 'return' && fails && this.frames.at(-1)?.succeeds === true;
  }

  /** Returns whether it was one of the shell's own commands that change only the shell. */
  protected builtin(name: string, args: string[], input: string[]): boolean {
    const each = (texts: string[]): Lists =>
      union(
        texts.map((text) => [text]),
        [['']],
      );
    const setNamed = (variable: string | undefined, value: Lists): void => {
      if (/^\w+$/.test(variable ?? '')) this.set(variable ?? '', value);
      else this.cannotRead('it sets a variable whose name is only known at run time');
    };
    if (name === 'break' || name === 'continue' || name === 'return') {
      if (this.isRuledOut(name, args)) return true;
      for (const jumps of this.jumps) jumps.push(new Map(this.variables));
    } else if (name === 'read') {
      const { operands, valuesOf, has } = readArguments(args, 'a d n N p t u i');
      const whole =
        (operands.length === 1 || input.every((line) => line === NAME)) &&
        !has('u', 'n', 'N') &&
        !valuesOf('d').join('');
      for (const array of valuesOf('a')) setNamed(array, [[ANY, ANY]]);
      for (const variable of operands.length > 0 ? operands : ['REPLY'])
        setNamed(variable, whole ? each(input) : UNKNOWN);
    } else if (name === 'readarray' || name === 'mapfile') {
      const { operands, has } = readArguments(args, 'd n O s u C c');
      if (has('C')) return false;
      const lines = has('u', 'O') ? [ANY] : input.filter(Boolean);
      setNamed(operands[0] ?? 'MAPFILE', union([lines], each(lines)));
    } else if (name === 'printf' && args[0]?.startsWith('-v')) setNamed(args[0].slice(2) || args[1], UNKNOWN);
    else if (name === 'set') {
      const first = args.findIndex(
        (arg, at) => arg === '--' || !(/^[-+]/.test(arg) || /^[-+]\w*o$/.test(args[at - 1] ?? '')),
      );
      for (const flags of args.slice(0, first < 0 ? undefined : first))
        if (/^[-+]\w*e|^errexit$/.test(flags)) this.stopsAtError = flags.startsWith('-');
      if (first >= 0) this.set('@', [args.slice(args[first] === '--' ? first + 1 : first)]);
    } else if (name === 'shift') {
      this.set('@', union(this.valueOf('@').map((list) => shifted(list, Number(args[0] ?? 1)))));
    } else if (name === 'cd') {
      const [to = ANY] = readArguments(args).operands;
      const before = this.valueOf('PWD');
      const after = before.map(([from = ANY]) => [pathOf(to === '-' ? ANY : to, from)]);
      // Where it fails, the script goes on where it was.
      this.set('PWD', union(after, this.succeeds === this.current ? [] : before));
    } else if (name === 'trap') {
      const [handler = ''] = readArguments(args).operands;
      if (handler.includes(ANY)) this.cannotRead('it sets a trap that is only known at run time');
      else if (handler !== '-') this.traps.add(handler);
    } else return SETS_NOTHING.test(name);
    return true;
  }

  protected program([path, ...args]: string[], input: string[], folders?: string[]): string[] {
    if (path === undefined) return [];
    if ((!isLiteral(path) && path !== '[') || path.includes('{')) {
      this.cannotRead(LATE_NAME);
      return [ANY];
    }
    const name = posix.basename(path);
    const [system, local] = SYSTEM_FOLDER.exec(posix.normalize(path)) ?? [];
    if (local) this.record([path, ...args], folders, true);
    else if (!system && path.includes('/')) this.cannotRead(`it runs ${shown(path)}, whose effect is not known`);
    if (this.builtin(name, args, input)) return [];
    if (name === 'xargs') return this.xargs(args, input, folders);
    const [inline, wrapped] = [inlineScript(name, args), unwrapped(name, args)];
    if (inline || ELSEWHERE.test(name)) this.record([name, ...args], folders, true);
    if (inline) return this.inline(inline.text, inline.args);
    // An option of a wrapper may change the folder.
    if (wrapped) return this.program(wrapped, input, args[0]?.startsWith('-') ? [ANY] : folders);
    if (runsUnseenScript(name, args)) this.cannotRead(`${name} runs text that cannot be read here`);
    this.record([name, ...args], folders);
    if (name === 'find') this.search(readFind(args, NAME), folders);
    return printedBy([name, ...args], input);
  }

  /** With arguments of its own, it runs in another shell. */
  private inline(text: string, args?: string[]): string[] {
    const follow = (): string[] => {
      if (args) this.set('@', [args]);
      this.script(text);
      return [ANY];
    };
    return args ? this.apart(follow) : follow();
  }

  protected foundBy({ found }: Search): string[] {
    return found;
  }

  private search(search: Search, folders?: string[]): void {
    for (const { argv, inFolder } of search.commands)
      for (const file of this.foundBy(search))
        this.program(
          argv.map((word) => word.replaceAll('{}', () => file)),
          [ANY],
          inFolder ? [ANY] : folders,
        );
  }

  protected xargs(args: string[], input: string[], folders?: string[]): string[] {
    let at = 0;
    while (args[at]?.startsWith('-')) at += /^-\w*[ILnPsdEa]$/.test(args[at] ?? '') ? 2 : 1;
    const { has, valuesOf } = readArguments(args.slice(0, at), 'I L n P s d E a');
    const command = at < args.length ? args.slice(at) : ['echo'];
    const [mark] = has('i', 'replace') ? [valuesOf('replace')[0] || '{}'] : valuesOf('I');
    const lines = (has('a', 'arg-file') ? [ANY] : input).filter(Boolean);
    const ways = mark
      ? lines.map((line) => command.map((word) => word.replaceAll(mark, () => line)))
      : [[...command, ...lines.flatMap((line) => line.split(/\s+/))]];
    return ways.flatMap((argv) => this.program(argv, [ANY], folders));
  }
}
