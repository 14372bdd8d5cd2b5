/**
 * Follows every way through a script without running it, and lists the programs that it may start, with their
 * arguments as far as they can be known. Both branches of each test are taken, and each loop until nothing new is learnt.
 */
import { type Call, Commands } from './commands.js';
import { type Syntax, fields, parts, syntaxOf } from './syntax.js';
import { ANY, type Lists, distinct, product, union } from './text.js';
import { MOST_STEPS, UNKNOWN } from './variables.js';
import { type Surroundings, UNSEEN_COMMAND, argumentsOf, hasBackquote, textsOf } from './words.js';

export interface Trace {
  calls: Call[];
  /** Why some of what it runs cannot be known. */
  unread: string[];
}

/** Scripts within scripts, as `eval` and `sh -c` run them. */
const DEEPEST = 8;

export function trace(script: string): Trace {
  return new Tracer().trace(script);
}

export class Tracer extends Commands implements Surroundings {
  protected readonly functions = new Map<string, Set<Syntax>>();
  /** The files of input redirections. */
  readonly reads = new Set<string>();
  private depth = 0;

  trace(script: string): Trace {
    this.script(script);
    for (const handler of this.traps) {
      this.variables = new Map(this.ever);
      this.script(handler);
    }
    return { calls: [...this.calls.values()], unread: [...this.unread] };
  }

  protected script(text: string): void {
    if (this.depth >= DEEPEST) return this.cannotRead('it has too many scripts within scripts');
    const syntax = syntaxOf(text);
    if (!syntax) return this.cannotRead('it is not valid shell');
    this.depth++;
    this.follow(syntax);
    this.depth--;
  }

  protected follow(syntax: Syntax): void {
    this.run(syntax);
  }

  protected oneOf(values: string[]): Lists {
    return union(values.length > 0 ? values.map((one) => [one]) : [[]]);
  }

  substitute(node: Syntax): string[] {
    return this.apart(() => this.sequence(parts(node), [ANY]));
  }

  visit(node: Syntax): void {
    this.run(node);
  }

  private sequence(statements: Syntax[], input: string[], succeeds?: (one: Syntax) => boolean): string[] {
    return distinct(
      statements.flatMap((one) => (succeeds?.(one) ? this.succeeding(one, input) : this.run(one, input))),
    );
  }

  /** Follows only the ways on which it ends well, as they are seen after `then` or `&&`. */
  private succeeding(node: Syntax, input: string[], more: Syntax[] = []): string[] {
    if (node.type === 'list' && node.children.some(({ type }) => type === '&&'))
      return parts(node).flatMap((one, at) => this.succeeding(one, input, at > 0 ? more : []));
    this.succeeds = node;
    const lines = this.run(node, input, more);
    this.succeeds = undefined;
    return lines;
  }

  /** `input` holds the lines that it may read, and `more` the arguments that stand behind a redirection. */
  protected run(node: Syntax, input = [ANY], more: Syntax[] = []): string[] {
    if (++this.steps > MOST_STEPS) {
      this.cannotRead('it has too many ways to follow');
      return [ANY];
    }
    const inner = parts(node);
    // What runs in the background may set nothing for the rest.
    if (node.children.some(({ type }) => type === '&'))
      return inner.flatMap((one) => this.maybe(() => this.run(one, input)));
    switch (node.type) {
      case 'program':
        return this.sequence(inner, input, (one) => this.stopsAtError && one.type === 'command');
      case 'command':
        return this.command(node, input, more);
      case 'redirected_statement': {
        const redirects = inner.filter(({ type }) => type.endsWith('_redirect'));
        const redirected = this.redirect(redirects, input);
        const [body] = fields(node, 'body');
        // The parser hangs on a whole pipeline the input that belongs to its last command.
        if (body?.type === 'pipeline' && redirected.input !== input)
          for (const last of parts(body).slice(-1)) this.apart(() => this.run(last, redirected.input, redirected.more));
        const lines = body ? this.run(body, redirected.input, [...redirected.more, ...more]) : [ANY];
        return [...lines, ...redirected.after.flatMap((rest) => this.maybe(() => this.run(rest)))];
      }
      case 'file_redirect':
        // It stands alone, as in `$(<file)`.
        this.redirect([node], input);
        return [ANY];
      case 'pipeline':
        return inner.reduce(
          (lines, stage) => this.apart(() => this.run(stage, lines, stage === inner.at(-1) ? more : [])),
          input,
        );
      case 'list':
        return this.list(node, input, more);
      case 'negated_command':
        return inner.flatMap((one) => this.run(one, input, more));
      case 'subshell':
      case 'command_substitution':
      case 'process_substitution':
        return this.apart(() => this.sequence(inner, input));
      case 'if_statement':
        return this.branches(node.children, input);
      case 'case_statement':
        // One branch may fall through to the next.
        return inner.flatMap((item) => this.maybe(() => this.run(item, input)));
      case 'for_statement': {
        const words = fields(node, 'value');
        const values = distinct((words.length > 0 ? argumentsOf(words, this) : this.valueOf('@')).flat());
        return this.repeatedly(() => {
          this.set(fields(node, 'variable')[0]?.text ?? '', this.oneOf(values));
          return this.sequence(fields(node, 'body'), input);
        });
      }
      case 'while_statement':
      case 'c_style_for_statement':
        return this.repeatedly(() => this.sequence(inner, input));
      case 'function_definition': {
        const name = fields(node, 'name')[0]?.text ?? '';
        this.functions.set(name, new Set([...(this.functions.get(name) ?? []), node]));
        return [];
      }
      case 'variable_assignment':
        this.assign(node);
        return [];
      case 'declaration_command':
      case 'unset_command':
        this.declare(node);
        return [];
      case 'word':
      case 'regex':
      case 'expansion':
        if (node.type === 'expansion') textsOf(node, this);
        else if (hasBackquote(node.text)) this.cannotRead(UNSEEN_COMMAND);
        return [];
      default:
        return this.sequence(inner, input);
    }
  }

  private list(node: Syntax, input: string[], more: Syntax[]): string[] {
    const [left, right] = parts(node);
    if (!left || !right) return [ANY];
    const [well, anyhow] = [(): string[] => this.succeeding(left, input), (): string[] => this.run(left, input)];
    if (node.children.some(({ type }) => type === '&&'))
      return this.either(() => [...well(), ...this.run(right, input, more)], anyhow);
    const otherwise = (): string[] => {
      const lines = anyhow();
      this.afterFailure = right;
      return [...lines, ...this.run(right, input, more)];
    };
    // What follows is not reached from a way that has ended.
    if (right.type === 'command' && /^(?:exit|return)\b/.test(right.text)) return [...this.apart(otherwise), ...well()];
    return this.either(well, otherwise);
  }

  /** The children of an `if`, or of an `elif` with the clauses that follow it. */
  private branches(children: Syntax[], input: string[]): string[] {
    const isClause = ({ type }: Syntax): boolean => type === 'elif_clause' || type === 'else_clause';
    const then = children.findIndex(({ type }) => type === 'then');
    const statements = (some: Syntax[]): string[] =>
      this.sequence(
        some.filter((one) => one.named && !isClause(one)),
        input,
      );
    const [next, ...later] = children.filter(isClause);
    const otherwise = (): string[] =>
      next?.type === 'elif_clause'
        ? this.branches([...next.children, ...later], input)
        : statements(next?.children ?? []);
    const tests = children.slice(0, then).filter(({ named }) => named);
    return this.either(
      () => [...this.sequence(tests, input, (one) => one === tests.at(-1)), ...statements(children.slice(then))],
      () => [...this.sequence(tests, input), ...otherwise()],
    );
  }

  private assign(node: Syntax): void {
    const [[target], [value]] = [fields(node, 'name'), fields(node, 'value')];
    const name = /^\w+/.exec(target?.text ?? '')?.[0] ?? '';
    const adds = node.children.some(({ type }) => type === '+=');
    const isArray = value?.type === 'array';
    const lists = isArray ? argumentsOf(parts(value), this) : union(textsOf(value, this).map((text) => [text]));
    if (target) this.run(target);
    // Which element comes where is not kept, so that a list which grows in a loop stays small.
    if (target?.type === 'subscript' || (adds && isArray)) {
      const present = this.variables.get(name) ?? [];
      const all = distinct([...present.flat(), ...lists.flat()]).sort();
      this.set(
        name,
        union(
          [all],
          all.map((one) => [one]),
        ),
      );
    } else if (adds)
      this.set(
        name,
        product([this.valueOf(name), lists], (a, b) => [a.join('') + b.join('')]),
      );
    else this.set(name, lists);
  }

  private declare(node: Syntax): void {
    const keyword = node.children[0]?.type ?? '';
    for (const part of parts(node)) {
      const name = /^\w+/.exec(part.text)?.[0] ?? '';
      if (/^-[aAgrxfvi]+$/.test(part.text)) continue;
      if (part.type !== 'variable_assignment' && !/^\w+(?:\[.*\])?$/.test(part.text))
        this.cannotRead(`it uses ${keyword} in a way that is not followed`);
      const hidden = /^(?:local|declare|typeset)$/.test(keyword) ? this.frames.at(-1)?.hidden : undefined;
      if (hidden && !hidden.has(name) && !/ -\w*g/.test(node.text))
        hidden.set(name, this.variables.get(name) ?? UNKNOWN);
      if (part.type === 'variable_assignment') this.assign(part);
      else if (keyword === 'unset' && part.text === name && !node.text.includes(' -f')) this.set(name, [[]]);
      else if (hidden) this.set(name, union(this.variables.get(name) ?? [], [[]]));
    }
  }

  /** The parser hangs on a redirection the arguments that follow it, and on a here-document the rest of its line. */
  private redirect(redirects: Syntax[], given: string[]): { input: string[]; more: Syntax[]; after: Syntax[] } {
    const result = { input: given, more: [] as Syntax[], after: [] as Syntax[] };
    for (const node of redirects) {
      const [target, ...more] = fields(node, 'destination');
      const operator = node.children.find(({ named }) => !named)?.type ?? '';
      result.more.push(...more, ...fields(node, 'argument'));
      if (node.type === 'herestring_redirect')
        result.input = textsOf(parts(node).at(-1), this).flatMap((text) => text.split('\n'));
      else if (node.type === 'heredoc_redirect') {
        const inner = parts(node).filter(
          ({ field, type }) => field !== 'argument' && !/^heredoc_(?:start|end)$/.test(type),
        );
        const nested = this.redirect(
          inner.filter(({ type }) => type.endsWith('_redirect')),
          given,
        );
        result.more.push(...nested.more);
        result.after.push(...inner.filter(({ type }) => !type.endsWith('_redirect')));
        result.input = [ANY];
        if (!/^\d*<<-?\s*["'\\]/.test(node.text) && hasBackquote(node.text)) this.cannotRead(UNSEEN_COMMAND);
      } else if (target?.type === 'process_substitution') {
        const lines = this.substitute(target);
        if (operator === '<') result.input = lines;
      } else if (target) {
        const files = argumentsOf([target], this).flat();
        if (operator.startsWith('<')) {
          result.input = [ANY];
          for (const file of files) this.reads.add(file);
        } else for (const file of files) if (operator !== '>&' || !/^(?:\d+|-)$/.test(file)) this.record(['>', file]);
      }
    }
    return result;
  }

  protected command(node: Syntax, given: string[], later: Syntax[]): string[] {
    const succeeds = this.succeeds === node;
    const { input, more } = this.redirect(
      parts(node).filter(({ type }) => type.endsWith('_redirect')),
      given,
    );
    const ways = argumentsOf([...fields(node, 'name'), ...fields(node, 'argument'), ...more, ...later], this);
    const settings = parts(node).filter(({ type }) => type === 'variable_assignment');
    const outer = settings
      .map(({ text }) => /^\w+/.exec(text)?.[0] ?? '')
      .map((name) => [name, this.variables.get(name)] as const);
    for (const setting of settings) this.assign(setting);
    for (const other of parts(node)) if (other.type === 'subshell') this.run(other);
    this.current = node;
    const calls = ways.map((argv) => () => this.call(argv, input, succeeds));
    const lines =
      calls.length > 1 && ways.some(([name = '']) => this.mayAssign(name))
        ? this.either(...calls)
        : calls.flatMap((call) => call());
    for (const [name, value] of outer) this.set(name, value ?? UNKNOWN);
    return distinct(lines);
  }

  private mayAssign(name: string): boolean {
    return (
      this.functions.has(name) || /^(?:read|readarray|mapfile|printf|set|shift|cd|getopts|command|builtin)$/.test(name)
    );
  }

  protected call([name, ...args]: string[], input: string[], succeeds: boolean): string[] {
    if (name === undefined) return [];
    const bodies = [...(this.functions.get(name) ?? [])];
    if (bodies.length > 0) return this.either(...bodies.map((body) => () => this.enter(body, args, input, succeeds)));
    return this.program([name, ...args], input);
  }

  private enter(body: Syntax, args: string[], input: string[], succeeds: boolean): string[] {
    if (this.frames.some((frame) => frame.body === body)) {
      this.cannotRead('it has a function that calls itself');
      return [ANY];
    }
    const hidden = new Map([['@', this.valueOf('@')]]);
    this.frames.push({ body, hidden, succeeds });
    this.set('@', [args]);
    this.redirect(fields(body, 'redirect'), input);
    const lines = this.catchingJumps(() => this.sequence(fields(body, 'body'), input));
    this.frames.pop();
    for (const [name, value] of hidden) this.variables.set(name, value);
    return lines;
  }
}
