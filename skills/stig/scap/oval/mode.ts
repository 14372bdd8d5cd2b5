import { isTrue } from './document.js';
import type { Item } from './types.js';

/** The permission entities of a file item, and their bits. */
export const MODE_BITS = new Map(
  'oexec owrite oread gexec gwrite gread uexec uwrite uread sticky sgid suid'
    .split(' ')
    .map((name, place) => [name, 1 << place]),
);

export const octal = (mode: number): string => mode.toString(8).padStart(4, '0');

export function modeOf(item: Item): number {
  return [...MODE_BITS].reduce((mode, [name, bit]) => (isTrue(item[name]?.[0]) ? mode | bit : mode), 0);
}

export function modeEntities(mode: number): Item {
  return Object.fromEntries([...MODE_BITS].map(([name, bit]) => [name, [String((mode & bit) !== 0)]]));
}

/** The bit behind each of chmod's letters, for the user, the group and others. */
const LETTERS: Record<string, Record<string, number>> = {
  u: { s: 0o4000, r: 0o400, w: 0o200, x: 0o100 },
  g: { s: 0o2000, r: 0o40, w: 0o20, x: 0o10 },
  o: { t: 0o1000, r: 0o4, w: 0o2, x: 0o1 },
};

/** Takes these bits away, in chmod's words. Unlike a number, it cannot loosen any file. */
export function removal(bits: number): string {
  const clauses = Object.entries(LETTERS).flatMap(([who, letters]) => {
    const lost = Object.keys(letters).filter((letter) => bits & (letters[letter] ?? 0));
    return lost.length > 0 ? `${who}-${lost.join('')}` : [];
  });
  return clauses.join(',');
}

/** The mode after a change, which is a number or in chmod's words. */
export function chmod(mode: number, change: string): number {
  if (/^\d+$/.test(change)) return parseInt(change, 8);
  return change.split(',').reduce((now, clause) => {
    const [who = '', what = ''] = clause.replace('a', 'ugo').split(/[-+=]/);
    const mask = (letters: string): number =>
      [...who].flatMap((one) => [...letters].map((letter) => LETTERS[one]?.[letter] ?? 0)).reduce((a, b) => a | b, 0);
    if (clause.includes('-')) return now & ~mask(what);
    return (clause.includes('=') ? now & ~mask('rwxst') : now) | mask(what);
  }, mode);
}
