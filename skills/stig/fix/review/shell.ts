/** Reduces a script to the commands that it would run, looking through quoting, variables and wrappers. */
import { posix } from 'node:path';
import type { Node } from 'web-tree-sitter';
import { withTree } from '../../subsystems/shell/parse.js';

export interface Script {
  /** Each as its name, without folder, and its arguments. `*` stands for text that is only known at run time. */
  commands: string[][];
  /** The targets of output redirections. */
  writes: string[];
  /** Why some of what it runs cannot be known. */
  opaque: string[];
}

/** Commands that run the rest of their arguments, with the options of theirs that take a value. */
const WRAPPERS: Record<string, RegExp> = {
  sudo: /^-[ugChpRD]$/,
  doas: /^-[uC]$/,
  env: /^-[uC]$/,
  xargs: /^-[ILnPsdEa]$/,
  timeout: /^-[sk]$/,
  nice: /^-n$/,
  ionice: /^-[cn]$/,
  exec: /^-a$/,
  stdbuf: /^-[ioe]$/,
  flock: /^-[wE]$/,
  runuser: /^-[ug]$/,
  'systemd-run': /^-[pu]$/,
  ...Object.fromEntries(
    ['nohup', 'setsid', 'time', 'command', 'builtin', 'busybox', 'chroot', 'coproc'].map((name) => [name, /^$/]),
  ),
};
const TAKES_AN_OPERAND = /^(timeout|flock|chroot)$/;
const SHELLS = /^(sh|bash|dash|zsh|ksh|su)$/;
export const SYSTEM_FOLDER = /^(\/usr(\/local)?)?\/(s?bin|lib(exec)?)\//;
const MAX_DEPTH = 8;
const LATE_NAME = 'the name of a command is only known at run time';

export function parseScript(text: string): Script {
  const reader = new Reader();
  reader.read(text);
  return reader.script;
}

class Reader {
  readonly script: Script = { commands: [], writes: [], opaque: [] };
  private readonly variables = new Map<string, string[]>();
  private depth = 0;

  read(text: string): void {
    withTree(text.replaceAll('\\\n', ''), (root) => {
      if (this.depth++ >= MAX_DEPTH || root.hasError) this.script.opaque.push('it is not valid shell');
      else this.visit(root);
      this.depth--;
    });
  }

  private visit(node: Node): void {
    const field = (name: string): Node[] => node.childrenForFieldName(name).filter((found) => found !== null);
    if (node.type === 'variable_assignment' || node.type === 'for_statement') {
      const name = [...field('name'), ...field('variable')][0]?.text ?? '';
      const values = field('value').map((value) => this.literal(value));
      // A variable that is set twice may hold either value, so both stay in it.
      this.variables.set(name, [...(this.variables.get(name) ?? []), ...values]);
    } else if (node.type === 'command') {
      const words = [...field('name'), ...field('argument')];
      if (this.valuesOf(words[0]?.text ?? '').length > 1) this.script.opaque.push(LATE_NAME);
      this.command(
        words.flatMap((word) => (/^"?\$/.test(word.text) ? this.literal(word).split(' ') : this.literal(word))),
      );
    } else if (node.type === 'file_redirect') {
      const targets = field('destination').map((target) => this.literal(target));
      if (/^\d*&?>/.test(node.text)) this.script.writes.push(...targets.flatMap((target) => target.split(' ')));
      else this.script.commands.push(['<', ...targets]);
    }
    for (const inner of node.namedChildren) if (inner) this.visit(inner);
  }

  private valuesOf(expansion: string): string[] {
    return this.variables.get(/^\s*"?\$\{?(\w+)\}?"?$/.exec(expansion)?.[1] ?? '') ?? ['*'];
  }

  private literal(node: Node): string {
    switch (node.type) {
      case 'word':
      case 'number':
        return node.text.replace(/\\(.)/g, '$1');
      case 'string_content':
        return node.text.replace(/\\(["$`\\])/g, '$1');
      case 'raw_string':
        return node.text.slice(1, -1);
      case 'string':
        // The parser leaves line breaks out of a string's parts, and in a nested script they end commands.
        return node.namedChildren.reduce(
          (text, part) => (part ? text.replace(part.text.trim(), () => this.literal(part).trim()) : text),
          node.text.slice(1, -1),
        );
      case 'command_name':
      case 'concatenation':
        return node.namedChildren.map((part) => (part ? this.literal(part) : '')).join('');
      case 'simple_expansion':
      case 'expansion':
        return this.valuesOf(node.text).join(' ');
      default:
        return '*';
    }
  }

  private command([path, ...args]: string[]): void {
    if (path === undefined) return;
    const name = posix.basename(path);
    if (/[*?{]|\[./.test(path)) this.script.opaque.push(LATE_NAME);
    else if (path.includes('/') && !SYSTEM_FOLDER.test(posix.normalize(path))) {
      this.script.opaque.push(`it runs ${path}, which is no system command`);
    }
    const inline = args.findIndex((arg) => /^(-[a-z]*c|--command)$/.test(arg));
    if (name === 'eval' || name === 'watch') return this.read(args.join(' '));
    if (name === 'trap') return this.read(args[0] ?? '');
    if (inline >= 0 && (SHELLS.test(name) || name === 'flock' || name === 'runuser')) {
      return this.read(args[inline + 1] ?? '*');
    }
    if (SHELLS.test(name) || ((name === 'source' || name === '.') && !/^\/etc\/[\w/.-]+$/.test(args[0] ?? ''))) {
      this.script.opaque.push(`${name} runs text that cannot be read here`);
    }
    const wrapped = unwrapped(name, args);
    if (wrapped) return this.command(wrapped);
    this.script.commands.push([name, ...args]);
    if (name === 'find') this.findActions(args);
  }

  private findActions(args: string[]): void {
    for (const [index, arg] of args.entries()) {
      if (!/^-(exec|ok)(dir)?$/.test(arg)) continue;
      const end = args.findIndex((word, at) => at > index && (word === ';' || word === '+'));
      const found = `${args[0] ?? '.'}/found`;
      this.command(args.slice(index + 1, end < 0 ? undefined : end).map((word) => word.replace('{}', found)));
    }
  }
}

/** The command that this one runs, if it is a wrapper such as sudo. */
export function unwrapped(name: string, args: string[]): string[] | undefined {
  if (!Object.hasOwn(WRAPPERS, name) || (name === 'command' && /^-[vV]$/.test(args[0] ?? ''))) return undefined;
  let at = 0;
  while (/^(-|\w+=)/.test(args[at] ?? '')) at += WRAPPERS[name]?.test(args[at] ?? '') ? 2 : 1;
  if (TAKES_AN_OPERAND.test(name)) at++;
  // `env -S` takes the whole command as one word, and xargs adds arguments from its input.
  const [first, ...rest] = args.slice(at);
  return first === undefined ? [] : [...first.split(' '), ...rest, ...(name === 'xargs' ? ['*'] : [])];
}
