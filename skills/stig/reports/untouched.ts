/** Tells from a checklist itself that stigwright wrote it, and that nobody's work would be lost with it. */
import { isDeepStrictEqual } from 'node:util';
import { peoplesParts } from './details.js';
import { checklistIn, readChecklist } from './read.js';
import type { Checklist } from './types.js';

/** `fresh` is the checklist that is to take its place. */
export async function isUntouchedChecklist(file: string, fresh: Buffer): Promise<boolean> {
  try {
    const [old, next] = [await readChecklist(file), checklistIn({ source: file, text: fresh.toString() })];
    const heading = ({ host, marking, title }: Checklist): unknown[] => [host, marking, title];
    const kept = new Map(next.entries.map((entry) => [entry.stigId, peoplesParts(entry)]));
    return (
      old.entries.some(({ details }) => /^Seal: /m.test(details)) &&
      isDeepStrictEqual(heading(old), heading(next)) &&
      old.entries.every((entry) =>
        peoplesParts(entry).every((remark, at) => !remark || isDeepStrictEqual(remark, kept.get(entry.stigId)?.[at])),
      )
    );
  } catch {
    return false;
  }
}
