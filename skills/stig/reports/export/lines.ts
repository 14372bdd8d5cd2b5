/** Turns line steps into edits that lineinfile can make, and checks them against what the steps do to a known file. */
import { execFileSync } from 'node:child_process';
import { quote } from '../../host/ssh/connection.js';
import { script } from '../../host/ssh/scripts.js';
import { editText, keyOf } from '../../fix/steps/edit.js';
import type { FileStep, StepOf } from '../../subsystems/steps.js';
import { formatOf } from '../../subsystems/index.js';
import { splitLines, squeeze, words } from '../../subsystems/lines.js';
import { isPamStack } from '../../subsystems/pam/stack.js';
import type { Action, LineEdit } from './change-set.js';

const EDITOR = script(import.meta.url, 'lines.sh');
const PRINT = 'for line in "${lines[@]}"; do printf "%s\\n" "$line"; done';
const DECLARATION = String.raw`((export|readonly|set|declare|typeset)\s+(-\w+\s+)*)?`;
/** Lines that name a disk, or carry the whole kernel command line, are right for one machine only. */
const OF_THIS_MACHINE = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|^\s*GRUB_CMDLINE/i;

const literally = (text: string): string =>
  words(text)
    .map((word) => word.replace(/[\\^$.|?*+()[{]/g, '\\$&'))
    .join('\\s+');

const wholeLine = (line: string): string => `^\\s*${literally(line)}\\s*$`;

/** Fits any line that sets what this one sets. */
function sameSetting({ path, line }: StepOf<'set_line'>): string {
  const key = keyOf(path, line);
  const text = squeeze(line);
  const at = key === undefined ? -1 : text.toLowerCase().indexOf(key.toLowerCase());
  if (key === undefined || at < 0) return wholeLine(line);
  const end = formatOf(path)?.end;
  const keyIn = (other: string): string | undefined => keyOf(path, other);
  const head = text.slice(0, at + key.length).replace(new RegExp(`^${DECLARATION}`), '');
  const blind = [text.toUpperCase(), text.toLowerCase()].every((other) => keyIn(other) === key);
  // By custom, only the lines of sshd's Match blocks are indented.
  const indent = end?.test('Match all') ? '' : '\\s*';
  const declared = keyIn(`export ${head}=`) === key ? DECLARATION : '';
  return `${blind ? '(?i)' : ''}^${indent}${declared}${literally(head)}(\\s|=|$)`;
}

function setLine(step: StepOf<'set_line'>, byKey: boolean): LineEdit[] {
  const { path, line, section, replace } = step;
  const fitting = byKey ? sameSetting(step) : wholeLine(replace ?? line);
  const edit: LineEdit = { do: 'line', path, line, match: /\\\{\\\{.*site\\\./.test(fitting) ? undefined : fitting };
  if (section !== undefined) {
    const header = wholeLine(`[${section}]`);
    return [
      { do: 'line', path, line: `[${section}]`, match: header },
      { ...edit, after: header },
    ];
  }
  const end = formatOf(path)?.end;
  // bash has no lookahead.
  const before = end && `${end.ignoreCase ? '(?i)' : ''}${end.source.replace(/\(\?![^)]*\)/g, '')}`;
  return [before ? { ...edit, before, first: true } : edit];
}

function translate(step: FileStep, byKey: boolean): Action[] {
  const { path } = step;
  if (step.step === 'set_line') return setLine(step, byKey);
  if (step.step === 'remove_line') return [{ do: 'no_line', path, match: wholeLine(step.line) }];
  return [{ do: 'file', path, content: editText(undefined, step) ?? '', mode: step.mode }];
}

function callOf(action: Action): string {
  if (action.do === 'file') return `lines=(${splitLines(action.content).map(quote).join(' ')})`;
  if (action.do === 'no_line') return `drop_lines ${quote(action.match)}`;
  if (action.do !== 'line') return '';
  const { line, match = '', before = '', after = '', first } = action;
  return `put_line ${[line, match, before, after, first ? 'first' : ''].map(quote).join(' ')}`;
}

/** What a host makes of a text: the very functions that an exported script carries edit it, in memory. */
export function editedOnHost(text: string, actions: Action[]): string {
  const start = callOf({ do: 'file', path: '', content: text, mode: '' });
  const input = [EDITOR, start, ...actions.map(callOf), PRINT].join('\n');
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  return execFileSync('bash', ['--norc'], { input, env, encoding: 'utf8', maxBuffer: Infinity });
}

const settings = (text = ''): string[] => splitLines(text).map(squeeze).filter(Boolean);

/** Whether the step would leave this text as it is, spacing apart. */
export function holds(text: string | undefined, step: FileStep): boolean {
  return settings(editText(text, step)).join('\n') === settings(text).join('\n');
}

/**
 * The actions for each of one file's steps, or nothing where no edit by pattern is safe. `original` is the file before
 * them, where it is known.
 */
export function lineActions(steps: FileStep[], original: string | undefined): Action[][] | undefined {
  const fragile = (step: FileStep): boolean =>
    step.step === 'write_file'
      ? false
      : isPamStack(step.path) || step.path === '/etc/fstab' || OF_THIS_MACHINE.test(step.line);
  if (steps.some(fragile)) return undefined;
  if (original === undefined) {
    return steps.map((step) => translate(step, step.step !== 'set_line' || step.replace === undefined));
  }
  const wanted = steps.reduce<string | undefined>(editText, original);
  const agrees = (actions: Action[]): boolean => {
    const text = editedOnHost(original, actions);
    return (
      settings(text).sort().join('\n') === settings(wanted).sort().join('\n') &&
      steps.every((step) => holds(text, step) || !holds(wanted, step)) &&
      editedOnHost(text, actions) === text
    );
  };
  return [true, false].map((byKey) => steps.map((step) => translate(step, byKey))).find((way) => agrees(way.flat()));
}
