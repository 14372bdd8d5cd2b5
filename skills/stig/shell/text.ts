/** Text that is known only in part. Two private characters stand for the rest. */
import { posix } from 'node:path';

/** Any text at all. */
export const ANY = '\uE000';
/** The name of a file that exists, or several with slashes between. It is never empty, and never leads upward. */
export const NAME = '\uE001';
/** The name that `mktemp` makes up. */
export const FRESH = '\uE002';

/** The lists of words that something may stand for: one list for each way that the script may have gone. */
export type Lists = string[][];

const MOST_WAYS = 64;

export const isLiteral = (text: string): boolean => !/[\uE000-\uE002*?[]/.test(text);
export const shown = (text: string): string => text.replace(/[\uE000-\uE002]+/g, '…');
export const distinct = (texts: string[]): string[] => [...new Set(texts)];

export function union(...all: Lists[]): Lists {
  const lists = [...new Map(all.flat().map((list) => [JSON.stringify(list), list])).values()];
  return lists.length > MOST_WAYS ? [[ANY, ANY]] : lists;
}

/** Each way of taking one from every part. A part that would make too many ways counts as unknown. */
export function product(parts: Lists[], join: (left: string[], right: string[]) => string[]): Lists {
  return parts.reduce<Lists>(
    (ways, part) => {
      const rights = ways.length * part.length > MOST_WAYS ? [[ANY]] : part;
      return union(ways.flatMap((left) => rights.map((right) => join(left, right))));
    },
    [[]],
  );
}

/** Absolute and normal, or unknown. ANY alone is one file, and with a slash it may be many. */
export function pathOf(text: string, folder: string): string {
  if (text === ANY) return ANY;
  // An older bash lets `.*` match `..`.
  const whole = (text.startsWith('/') ? text : `${folder}/${text}`).replace(/\/\.[*?]+(?=\/|$)/g, `/../${NAME}`);
  const climbed = /^(.*)\/\.\.(?:\/|$)/s.exec(whole)?.[1] ?? '';
  if (whole.includes(ANY) || !isLiteral(climbed)) return `${ANY}/${NAME}`;
  return posix.normalize(whole).replace(/(.)\/$/, '$1');
}
