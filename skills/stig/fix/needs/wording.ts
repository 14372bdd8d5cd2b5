/** The lines that might satisfy a pattern: from the rule's text, from the file, or from the check itself. */
import { findAll } from '../../scap/oval/pcre.js';
import type { EntityView } from '../../scap/oval/types.js';
import { CRON_SCHEDULE, cronCommand, cronTable } from '../../subsystems/cron/tables.js';
import { words } from '../../subsystems/lines.js';
import { quotedLines } from '../rule-text.js';
import type { Situation } from '../situation.js';
import { maskSite, placeholder } from '../../subsystems/site.js';
import { examples, finds } from '../../scap/oval/entities.js';
import { OPEN, sketch } from '../../scap/oval/sketch.js';

const BOUNDS: Record<string, string> = {
  equals: '',
  'pattern match': '',
  'case insensitive equals': '',
  'less than or equal': 'at most ',
  'greater than or equal': 'at least ',
};

/** The values that the conditions spell out, as against those that they only bound. */
function valuesWanted(conditions: EntityView[]): string[] {
  return conditions.filter(({ operation }) => BOUNDS[operation] === '').flatMap(examples);
}

export function sayBounds(conditions: EntityView[]): string {
  return conditions
    .filter(({ operation, values }) => /less|greater|not equal/.test(operation) && values.length > 0)
    .map(({ operation, values }) => `${BOUNDS[operation] ?? `${operation} `}${values.join(' or ')}`)
    .join(' and ');
}

/** The outline with the profile's own limit as its value. A PAM jump is worked out when the line is placed. */
export function atBound(outline: string, conditions: EntityView[]): string {
  const limit = conditions.find(({ operation }) => operation.endsWith('or equal'))?.values[0];
  const shown = outline.replace(`success=${OPEN}`, 'success=1');
  const at = shown.lastIndexOf(OPEN);
  return limit === undefined || at < 0 ? shown : shown.slice(0, at) + limit + shown.slice(at + OPEN.length);
}

/** What a satisfying text looks like; `OPEN` marks what is left to choose. */
export function outlines(pattern: string, conditions: EntityView[]): string[] {
  const values = valuesWanted(conditions);
  if (conditions.some(({ name }) => name === 'text') && values.length > 0) return values;
  // A variable takes its value out of the captured text later, so the capture can hold the keyword too.
  const indirect = conditions.some(({ name }) => name === 'value');
  if (indirect) return sketch(pattern).map((outline) => fillIn(outline, values[0]));
  if (values.length > 0) return values.flatMap((value) => sketch(pattern, value));
  return sketch(pattern, conditions.length > 0 ? OPEN : undefined);
}

function fillIn(outline: string, value = OPEN): string {
  if (outline.includes(OPEN)) return outline.replace(OPEN, () => value);
  return outline.replace(/\S+$/, () => value);
}

/** The rule's own lines, made to fit this file and this site. */
export function fromRule(situation: Situation, path: string, outline: string): string[] {
  return quotedLines(situation.rule)
    .map((line) => withSiteValues(withBlanksFilled(maskSite(line, situation.site), outline), situation))
    .map((line) => {
      const command = cronTable(path) === 'user' ? cronCommand('/etc/crontab', line) : undefined;
      return command === undefined ? line : `${CRON_SCHEDULE.exec(line)?.[0]}${command}`;
    });
}

/** Rules write `name=CAPITALS` for a value that the reader is to supply. */
function withBlanksFilled(line: string, outline: string): string {
  return line.replace(/(?<= )([a-z]+=)[A-Z_]{3,}(?= |$)/g, (blank, name: string) => {
    return words(outline).find((word) => word.startsWith(name) && !word.includes(OPEN)) ?? blank;
  });
}

/** Where the rule shows an example of a site value, the placeholder takes its place. */
function withSiteValues(line: string, { site }: Situation): string {
  const isExample = (word: string, value: string): boolean =>
    (value.length > 12 && word.startsWith(value.slice(0, 12))) ||
    (Object.keys(site).length === 1 && /^<.*>$|^\[.*\]$|example/i.test(word));
  return line.replace(/(?<=[\s=@"])[\w.<>[\]-]+/g, (word) => {
    const name = Object.entries(site).find(([, value]) => isExample(word, value))?.[0];
    return name === undefined ? word : placeholder(name);
  });
}

/**
 * Where a value must only contain a word, the present line with that word added, so that its others stay. A list of one
 * does not show what parts its members, and then the rule's `quoted` lines do.
 */
export function extended(
  present: string,
  header: string,
  pattern: string,
  conditions: EntityView[],
  quoted: string[],
): string[] {
  const value = findAll(pattern, header + present, 'm')?.[0]?.groups.at(-1);
  if (value === undefined) return [];
  const end = value === '' ? present.search(/["']?;?\s*$/) : present.lastIndexOf(value) + value.length;
  const isList = /\S[ ,]+\S/.test(value);
  // Among words, a comma belongs to one of them, as in console=ttyS0,115200.
  const hasCommas = isList ? !/[^\s,]\s+[^\s,]/.test(value) : quoted.some((line) => line.includes(','));
  const marks = hasCommas ? [',', ' '] : [' ', ','];
  return conditions.flatMap((condition) => {
    const wanted = condition.operation === 'pattern match' ? condition.values[0] : undefined;
    return examples(condition).flatMap((word) => {
      const separator = marks.find((mark) => finds(wanted, `other${mark}${word}`));
      if (separator === undefined) return [];
      return `${present.slice(0, end)}${value === '' ? '' : separator}${word}${present.slice(end)}`.trim();
    });
  });
}

/** Where one argument among several is what the check forbids, the line without it. */
export function withoutOffence(line: string, pattern: string): string | undefined {
  const all = words(line);
  const shorter = all.map((_, index) => all.toSpliced(index, 1).join(' ')).filter((rest) => !finds(pattern, rest));
  return all.length > 3 && shorter.length === 1 ? shorter[0] : undefined;
}
