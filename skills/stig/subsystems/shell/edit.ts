/** Edits a shell script by its statements, so that each `if` keeps its branches and each line its other commands. */
import { type Syntax, descendants, parse, parts } from '../../shell/syntax.js';
import { assigned, indentOf, splitLines, squeeze } from '../lines.js';

export interface Statement {
  start: number;
  end: number;
  /** It is in no branch or loop, so it always runs. */
  certain: boolean;
}

/** What happens in these does not reach the shell that reads the file. */
const APART = /^(function_definition|subshell|command_substitution|process_substitution|pipeline)$/;
const BLOCKS = ['if_statement', 'elif_clause', 'else_clause', 'do_group', 'compound_statement', 'subshell'];

export function shellKey(line: string): string | undefined {
  return assigned(line) ?? /^\s*(umask)\s/.exec(line)?.[1];
}

/** The statements that `wanted` picks by their text. Of `export A=1 B=2`, it is offered each assignment alone. */
export function statementsIn(text: string, wanted: (statement: string) => boolean): Statement[] {
  const visit = (node: Syntax, certain: boolean): Statement[] => {
    const inner = parts(node);
    const simple = /^(command|variable_assignment|declaration_command|unset_command)$/.test(node.type);
    if (APART.test(node.type)) return [];
    if (!simple || inner.filter(({ type }) => type === 'variable_assignment').length > 1) {
      return inner.flatMap((part) => visit(part, certain && (simple || node.type === 'program')));
    }
    // `A=1 command` sets nothing beyond that command.
    const passing = node.type === 'command' && inner[0]?.type === 'variable_assignment';
    return !passing && wanted(node.text) ? [{ start: node.start, end: node.start + node.text.length, certain }] : [];
  };
  return visit(parse(text), true);
}

export function replaceStatements(text: string, statements: Statement[], by: string): string {
  return statements.reduceRight((rest, { start, end }) => rest.slice(0, start) + by + rest.slice(end), text);
}

/** Every statement that sets the same thing is replaced. Unless one of them always runs, the line is added too. */
export function setStatement(lines: string[], line: string, replacing?: number): string[] {
  if (replacing !== undefined) return lines.with(replacing, indentOf(lines[replacing] ?? '') + line.trim());
  const key = shellKey(line);
  const text = lines.map((one) => `${one}\n`).join('');
  const same = key === undefined ? [] : statementsIn(text, (statement) => shellKey(statement) === key);
  // The new line may hold several statements, or a comment, and then only one of them can stand inside another line.
  const [own] = statementsIn(line, (statement) => shellKey(statement) === key);
  const edited = own ? splitLines(replaceStatements(text, same, line.slice(own.start, own.end))) : lines;
  const whole = own !== undefined && line.slice(own.end).replace(/#.*/, '').trim() === '';
  if (whole ? same.some(({ certain }) => certain) : edited.some((one) => squeeze(one) === squeeze(line))) return edited;
  const exit = edited.findIndex((one) => /^exit\b/.test(one));
  return edited.toSpliced(exit < 0 ? edited.length : exit, 0, line);
}

/** A branch must hold something, so the last statement of one gives way to `:`, which does nothing. */
export function removeStatement(lines: string[], index: number): string[] {
  const shorter = lines.toSpliced(index, 1);
  const breaks = isBroken(shorter.join('\n')) && !isBroken(lines.join('\n'));
  return breaks ? lines.with(index, `${indentOf(lines[index] ?? '')}:`) : shorter;
}

/** For the C shell, which has no parser here: no line is deleted, so no branch can be emptied. */
export function setEvery(lines: string[], line: string, replacing?: number): string[] {
  const key = shellKey(line);
  const same = (present: string, index: number): boolean =>
    index === replacing || (key === undefined ? squeeze(present) === squeeze(line) : shellKey(present) === key);
  if (!lines.some(same)) return [...lines, line];
  return lines.map((present, index) => (same(present, index) ? indentOf(present) + line.trim() : present));
}

/** The parser takes an empty branch, and a stray `else` as a command's name. Bash takes neither. */
function isBroken(text: string): boolean {
  const isEmpty = ({ type, children }: Syntax): boolean => {
    const inner = children.filter((part) => part.type !== 'comment');
    const opening = inner.findIndex((part) => /^(then|else|do|[{(])$/.test(part.type));
    const first = inner[opening + 1];
    return BLOCKS.includes(type) && opening >= 0 && (!first?.named || /^el(se|if)_clause$/.test(first.type));
  };
  const isStray = ({ type, text }: Syntax): boolean =>
    type === 'command_name' && /^(then|else|elif|fi|do|done|esac|\})$/.test(text);
  const root = parse(`${text}\n`);
  return root.hasError || descendants(root).some((node) => isEmpty(node) || isStray(node));
}

export function brokenScript(before: Map<string, string>, after: Map<string, string>): string | undefined {
  const [path] = [...after].find(([path, text]) => isBroken(text) && !isBroken(before.get(path) ?? '')) ?? [];
  return path && `After this edit ${path} would not be valid shell.`;
}
