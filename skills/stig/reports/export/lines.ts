/** Turns line steps into edits that lineinfile can make, and checks them against what the steps do to a known file. */
import { execFileSync } from 'node:child_process';
import { quote } from '../../host/ssh/connection.js';
import { script } from '../../host/ssh/scripts.js';
import { editText, keyOf } from '../../fix/steps/edit.js';
import type { FileStep, StepOf } from '../../subsystems/steps.js';
import { everyOf, formatOf } from '../../subsystems/index.js';
import { splitLines, squeeze, words } from '../../subsystems/lines.js';
import type { PlacedFileStep } from './hardening.js';

const EDITOR = script(import.meta.url, 'lines.sh');
const PRINT = 'for line in "${lines[@]}"; do printf "%s\\n" "$line"; done';
const DECLARATION = String.raw`((export|readonly|set|declare|typeset)\s+(-\w+\s+)*)?`;
/** A line that holds a UUID is right for one machine only. */
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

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
  // By custom, only the lines of a Match block are indented.
  const indent = end?.test('Match all') ? '' : '\\s*';
  const declared = keyIn(`export ${head}=`) === key ? DECLARATION : '';
  return `${blind ? '(?i)' : ''}^${indent}${declared}${literally(head)}(\\s|=|$)`;
}

function setLine(step: StepOf<'set_line'>, byKey: boolean): PlacedFileStep[] {
  const { path, line, section, replace } = step;
  const fitting = byKey ? sameSetting(step) : wholeLine(replace ?? line);
  const match = /\\\{\\\{.*site\\\./.test(fitting) ? undefined : fitting;
  const edit = { step: step.step, path, line, match };
  if (section !== undefined) {
    const header = wholeLine(`[${section}]`);
    return [
      { ...edit, line: `[${section}]`, match: header },
      { ...edit, after: header },
    ];
  }
  const end = formatOf(path)?.end;
  // bash has no lookahead.
  const before = end && `${end.ignoreCase ? '(?i)' : ''}${end.source.replace(/\(\?![^)]*\)/g, '')}`;
  return [before ? { ...edit, before, first: true } : edit];
}

function place(step: FileStep, byKey: boolean): PlacedFileStep[] {
  if (step.step === 'set_line') return setLine(step, byKey);
  if (step.step === 'remove_line') return [{ ...step, match: wholeLine(step.line) }];
  return [{ ...step, content: editText(undefined, step) ?? '' }];
}

/** The arguments of `put_line` that follow the line itself. */
export function placeOf({ match, before, after, first }: PlacedFileStep & { step: 'set_line' }): string[] {
  return [match ?? '', before ?? '', after ?? '', first ? 'first' : ''];
}

const linesFrom = (text: string): string => `lines=(${splitLines(text).map(quote).join(' ')})`;

function callOf(step: PlacedFileStep): string {
  if (step.step === 'write_file') return linesFrom(step.content);
  if (step.step === 'remove_line') return `drop_lines ${quote(step.match)}`;
  return `put_line ${[step.line, ...placeOf(step)].map(quote).join(' ')}`;
}

/** What a host makes of a text: the very functions that an exported script carries edit it, in memory. */
export function editedOnHost(text: string, steps: PlacedFileStep[]): string {
  const input = [EDITOR, linesFrom(text), ...steps.map(callOf), PRINT].join('\n');
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  return execFileSync('bash', ['--norc'], { input, env, encoding: 'utf8', maxBuffer: Infinity });
}

const settings = (text = ''): string[] => splitLines(text).map(squeeze).filter(Boolean);

/** Whether the step would leave this text as it is, spacing apart. */
export function holds(text: string | undefined, step: FileStep): boolean {
  return settings(editText(text, step)).join('\n') === settings(text).join('\n');
}

function fitsNoPattern(step: FileStep): boolean {
  if (step.step === 'write_file') return false;
  const { path, line } = step;
  return UUID.test(line) || everyOf('ownLines').some((own) => own.files.test(path) && (own.line?.test(line) ?? true));
}

/**
 * Each of one file's steps with its place, or nothing where no edit by pattern is safe. `original` is the file before
 * them, where it is known.
 */
export function placeLines(steps: FileStep[], original: string | undefined): PlacedFileStep[][] | undefined {
  if (steps.some(fitsNoPattern)) return undefined;
  if (original === undefined) {
    return steps.map((step) => place(step, step.step !== 'set_line' || step.replace === undefined));
  }
  const wanted = steps.reduce<string | undefined>(editText, original);
  const agrees = (placed: PlacedFileStep[]): boolean => {
    const text = editedOnHost(original, placed);
    return (
      settings(text).sort().join('\n') === settings(wanted).sort().join('\n') &&
      steps.every((step) => holds(text, step) || !holds(wanted, step)) &&
      editedOnHost(text, placed) === text
    );
  };
  return [true, false].map((byKey) => steps.map((step) => place(step, byKey))).find((way) => agrees(way.flat()));
}
