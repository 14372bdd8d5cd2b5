/** What each file step does to a text. Review, the real change and the export all edit with these functions. */
import { isPeriodicJob } from '../../subsystems/cron/tables.js';
import { formatOf } from '../../subsystems/index.js';
import { assigned, indentOf, isComment, keyword, splitLines, squeeze } from '../../subsystems/lines.js';
import { isPamStack } from '../../subsystems/pam/stack.js';
import { type FileStep, type StepOf, Step } from '../../subsystems/steps.js';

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

/** Why the files must not be edited so, by their subsystems' word. `texts` holds them and the files around them. */
export function whyUnsafe(steps: FileStep[], texts: Map<string, string>): string | undefined {
  const after = new Map(texts);
  for (const step of steps) after.set(step.path, editText(after.get(step.path), step) ?? '');
  for (const format of new Set(steps.map(({ path }) => formatOf(path, after.get(path))))) {
    const own = (all: Map<string, string>): Map<string, string> =>
      new Map([...all].filter(([path, text]) => formatOf(path, text) === format));
    const harm = format?.unsafe?.(own(texts), own(after));
    if (harm) return harm;
  }
  return undefined;
}

/** The steps, with each edit of a generated file made through the tool that generates it. */
export function throughTools(steps: Step[], texts: Map<string, string>): Step[] {
  return steps.flatMap((step) => {
    if (step.step !== 'set_line' && step.step !== 'remove_line') return step;
    return formatOf(step.path)?.throughTool?.(step.path, editText(texts.get(step.path), step) ?? '', texts) ?? step;
  });
}

/** What the line sets, in a file of this path; undefined for a comment, and for a line that stands for itself. */
export function keyOf(path: string, line: string): string | undefined {
  if (isComment(line)) return undefined;
  const format = formatOf(path);
  return format ? format.key(line) : (assigned(line)?.toLowerCase() ?? keyword(line));
}

/** A line such as an audit rule, which neither replaces another nor depends on its place. */
export function standsAlone(step: Step): step is StepOf<'set_line'> {
  if (step.step !== 'set_line' || step.replace !== undefined || step.section !== undefined) return false;
  return !isPamStack(step.path) && keyOf(step.path, step.line) === undefined;
}

/** The lines of a text among which the step would look for its setting. */
export function linesInReach(text: string, { section }: StepOf<'set_line'>): string[] {
  const lines = splitLines(text);
  return section === undefined ? lines : lines.slice(...(sectionRange(lines, section) ?? [0, 0]));
}

function indexesOf(lines: string[], test: (present: string, index: number) => boolean): number[] {
  return lines.flatMap((present, index) => (test(present, index) ? [index] : []));
}

function removeLine(lines: string[], { path, line }: StepOf<'remove_line'>): string[] {
  const doomed = indexesOf(lines, (present) => squeeze(present) === squeeze(line));
  return doomed.reduceRight((rest, at) => formatOf(path, lines[0])?.remove?.(rest, at) ?? rest.toSpliced(at, 1), lines);
}

function setLine(lines: string[], step: StepOf<'set_line'>): string[] {
  const { path, line, section, replace } = step;
  const format = formatOf(path, lines[0]);
  const inPlace = (all: string[], at: number): string[] =>
    format?.set?.(all, line, at) ?? all.with(at, indentOf(all[at] ?? '') + line.trimStart());
  const named = indexesOf(lines, (present) => replace !== undefined && squeeze(present) === squeeze(replace));
  if (named.length > 0) return named.reduce(inPlace, lines);
  if (format?.set) return format.set(lines, line);

  const range = section === undefined ? globalRange(lines, format?.end) : sectionRange(lines, section);
  if (!range) return [...lines, ...(lines.length > 0 ? [''] : []), `[${section}]`, line];
  const [first, ...repeats] = sameSetting(lines, range, step);
  if (first === undefined) return lines.toSpliced(range[1], 0, line);
  return inPlace(lines, first).filter((_, index) => !repeats.includes(index));
}

type Range = [start: number, end: number];

function globalRange(lines: string[], end: RegExp | undefined): Range {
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
  const key = keyOf(path, line);
  // The line that ends the range can itself be the setting, as `-e 2` is.
  const inRange = (index: number): boolean => index >= start && index <= end;
  const equal = indexesOf(lines, (present, index) => inRange(index) && squeeze(present) === squeeze(line)).slice(0, 1);
  if (key === undefined) return equal;
  const keyed = indexesOf(lines, (present, index) => inRange(index) && keyOf(path, present) === key);
  if (keyed.length < 2) return keyed;
  // Deleting lines that only look alike would do harm that no check sees.
  const spansSections = lines.slice(keyed[0], keyed.at(-1)).some((present) => /^\s*\[.*\]\s*$|[{}]\s*$/.test(present));
  if (spansSections) return equal.length > 0 ? equal : keyed.slice(0, 1);
  // In a file whose keywords are not known, one that already repeats is taken to be a list.
  return !formatOf(path) && !/^\s*[^\s=]+\s*=/.test(line) ? equal : keyed;
}
