/** The assessment that `checklist` and `report` both write, from the files that their flags name. */
import { type Sources, assess } from './assess.js';
import { type Carried, carry } from './carry.js';
import { readManual } from './manual/read.js';
import { readChecklist } from './read.js';

export interface Flags {
  manual?: string;
  host?: string;
  carry?: string;
}

export async function gather(flags: Flags, sources: Omit<Sources, 'manual' | 'now'>): Promise<Carried> {
  const manual = flags.manual ? await readManual(flags.manual) : undefined;
  const assessment = assess({ ...sources, manual, now: new Date() });
  if (flags.host) assessment.host = { ...assessment.host, name: flags.host };
  return flags.carry ? carry(assessment, await readChecklist(flags.carry)) : { assessment, carried: 0, review: [] };
}
