import { digestOfText } from '../../../../appliance/sdk.js';
import { readManual } from './read.js';
import type { Requirement } from '../types.js';

type Named = Pick<Requirement, 'stigId' | 'title' | 'severity'>;

export interface Comparison {
  added: Named[];
  /** Their check text differs, so their answers wake. */
  changed: Named[];
  /** Only their severity differs. */
  rerated: Named[];
  removed: Named[];
  unchanged: number;
}

export async function compareManuals(olderFile: string, newerFile: string): Promise<Comparison> {
  const [older, newer] = [await readManual(olderFile), await readManual(newerFile)];
  const left = new Map(older.requirements.map((one) => [one.stigId.toUpperCase(), one]));
  const found: Comparison = { added: [], changed: [], rerated: [], removed: [], unchanged: 0 };
  const named = ({ stigId, title, severity }: Requirement): Named => ({ stigId, title, severity });
  for (const rule of newer.requirements) {
    const was = left.get(rule.stigId.toUpperCase());
    left.delete(rule.stigId.toUpperCase());
    if (!was) found.added.push(named(rule));
    else if (digestOfText(was.checkText) !== digestOfText(rule.checkText)) found.changed.push(named(rule));
    else if (was.severity !== rule.severity) found.rerated.push(named(rule));
    else found.unchanged++;
  }
  return { ...found, removed: [...left.values()].map(named) };
}
