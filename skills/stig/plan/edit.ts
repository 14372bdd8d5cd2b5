/** What each file step does to a text. Rehearsal and the real change share these functions. */
import { insertPam, keepingArguments, pamKey, removePam, replacePam } from './pam.js';
import type { FileStep, Step, StepOf } from './steps.js';
import { isComment, isPamStack, isPeriodicJob, squeeze, syntaxOf } from './syntax.js';

const HEADER = /^\s*\[([^\]]+)\]\s*$/;

/** Undefined stands for a file that does not exist. */
export function editText(text: string | undefined, step: FileStep): string | undefined {
  if (step.step === 'write_file') return step.content.replace(/[^\n]$/, '$&\n');
  if (text === undefined && step.step === 'remove_line') return undefined;
  const mark = /^(\uFEFF|\xEF\xBB\xBF)/.exec(text ?? '')?.[0] ?? '';
  const before = splitLines((text ?? '').slice(mark.length));
  const after = step.step === 'set_line' ? setLine(before, step) : removeLine(before, step);
  if (after.join('\n') === before.join('\n')) return text;
  const ending = /^[^\n]*\r\n/.test(text ?? '') ? '\r\n' : '\n';
  return mark + after.map((line) => line + ending).join('');
}

/** Only a banner or a periodic job is one whole that may be replaced. */
export function whyLossy({ path, content }: StepOf<'write_file'>, before = ''): string | undefined {
  if (isPeriodicJob(path) || /\/(issue|motd)[^/]*$|banner/.test(path)) return undefined;
  const kept = new Set(splitLines(content).map(squeeze));
  const loses = splitLines(before).some((line) => !isComment(line) && !kept.has(squeeze(line)));
  return loses ? `${path} holds other settings, which write_file would lose: use set_line.` : undefined;
}

/** What the line sets, in a file of this path; undefined for a comment, and for a line that stands for itself. */
export function keyOf(path: string, line: string): string | undefined {
  if (isComment(line)) return undefined;
  return isPamStack(path) ? pamKey(line) : syntaxOf(path).key(line);
}

/** A line such as an audit rule, which neither replaces another nor depends on its place. */
export function standsAlone(step: Step): step is StepOf<'set_line'> {
  if (step.step !== 'set_line' || step.replace !== undefined || step.section !== undefined) return false;
  return !isPamStack(step.path) && keyOf(step.path, step.line) === undefined;
}

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

function removeLine(lines: string[], { path, line }: StepOf<'remove_line'>): string[] {
  const doomed = lines.flatMap((present, index) => (squeeze(present) === squeeze(line) ? [index] : []));
  return without(lines, doomed, path);
}

function without(lines: string[], indexes: number[], path: string): string[] {
  return indexes.reduceRight((rest, at) => (isPamStack(path) ? removePam(rest, at) : rest.toSpliced(at, 1)), lines);
}

function setLine(lines: string[], step: StepOf<'set_line'>): string[] {
  const { path, line, section } = step;
  const named = (present: string): boolean => step.replace !== undefined && squeeze(present) === squeeze(step.replace);
  if (lines.some(named)) return lines.map((present) => (named(present) ? inPlaceOf(present, step) : present));
  const range = section === undefined ? globalRange(lines, path) : sectionRange(lines, section);
  if (!range) return [...lines, ...(lines.length > 0 ? [''] : []), `[${section}]`, line];
  const [first, ...repeats] = sameSetting(lines, range, step);
  if (first === undefined) {
    if (isPamStack(path)) return insertPam(lines, line);
    return lines.toSpliced(range[1], 0, line);
  }
  const present = lines[first] ?? '';
  const merged = isPamStack(path) ? { ...step, line: keepingArguments(present, line) } : step;
  return without(lines.with(first, inPlaceOf(present, merged)), repeats, path);
}

function inPlaceOf(present: string, { path, line }: StepOf<'set_line'>): string {
  const indent = /^[ \t]*/.exec(present)?.[0] ?? '';
  return indent + (isPamStack(path) ? replacePam(present, line) : line).replace(/^[ \t]+/, '');
}

type Range = [start: number, end: number];

function globalRange(lines: string[], path: string): Range {
  const { end } = syntaxOf(path);
  const at = end ? lines.findIndex((line) => end.test(line)) : -1;
  return [0, at < 0 ? lines.length : at];
}

function sectionRange(lines: string[], section: string): Range | undefined {
  const start = lines.findIndex((line) => HEADER.exec(line)?.[1]?.trim() === section) + 1;
  if (start === 0) return undefined;
  const next = lines.findIndex((line, index) => index >= start && HEADER.test(line));
  let end = next < 0 ? lines.length : next;
  while (end > start && lines[end - 1]?.trim() === '') end--;
  return [start, end];
}

/** The indexes of the lines that the new one supersedes. */
function sameSetting(lines: string[], [start, end]: Range, { path, line }: StepOf<'set_line'>): number[] {
  const where = (test: (present: string, index: number) => boolean): number[] =>
    lines.flatMap((present, index) => (test(present, index) ? [index] : []));
  const key = keyOf(path, line);
  // The line that ends the range can itself be the setting, as `-e 2` is.
  const inRange = (index: number): boolean => index >= start && index <= end;
  const equal = where((present, index) => inRange(index) && squeeze(present) === squeeze(line));
  if (key === undefined) return equal.slice(0, 1);
  const keyed = where((present, index) => inRange(index) && keyOf(path, present) === key);
  if (keyed.length < 2) return keyed;
  // Deleting lines that only look alike would do harm that no check sees.
  const spansSections = lines.slice(keyed[0], keyed.at(-1)).some((present) => /^\s*\[.*\]\s*$|[{}]\s*$/.test(present));
  if (isPamStack(path) || spansSections) return equal.length > 0 ? equal.slice(0, 1) : keyed.slice(0, 1);
  return syntaxOf(path).guessed && !/^\s*[^\s=]+\s*=/.test(line) ? equal.slice(0, 1) : keyed;
}
