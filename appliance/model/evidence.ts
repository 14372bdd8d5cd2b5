/** Holds a lesson to what the failed attempt showed. Free to write a cause, a small model makes one up. */
import type { Situation } from './roles.js';

const MOST_CAUSES = 8;
const LONGEST = 240;

const statementsIn = (text = ''): string[] =>
  text
    .split(/\n|; /)
    .map((one) => one.trim().slice(0, LONGEST).trim())
    .filter((one) => /\w\W+\w/.test(one));

/** What a lesson may give as its cause, word for word: a part of the verdict, or one of the last lines printed. */
export function causesIn(failed: Situation['failed']): string[] {
  const verdict = statementsIn(failed?.reason).slice(0, MOST_CAUSES / 2);
  return [...new Set([...verdict, ...statementsIn(failed?.output).slice(verdict.length - MOST_CAUSES)])];
}

export function inventsPath(advice: string, { title, task, failed }: Situation): boolean {
  const shown = [title, task, failed?.change, failed?.diff, failed?.output, failed?.reason].join('\n');
  return (advice.match(/(?<!\w)\/[\w./-]*\w/g) ?? []).some((path) => !shown.includes(path));
}
