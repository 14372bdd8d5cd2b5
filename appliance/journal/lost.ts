/** Tells a journal that was emptied or deleted from one that has not been begun. */
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.js';

const witnessIn = (folder: string): string => join(folder, 'journal.id');
export const journalIn = (folder: string): string => join(folder, 'journal.db');
export const isWitnessed = (folder: string): boolean => existsSync(witnessIn(folder));

/** Call it once the journal has its first entry. */
export function witness(folder: string, id: string): void {
  if (!isWitnessed(folder)) writeFileSync(witnessIn(folder), `${id}\n`);
}

export function lost(folder: string): Refusal {
  const file = journalIn(folder);
  return new Refusal(
    `${file} is ${existsSync(file) ? 'empty' : 'gone'}, but this target has had a history.`,
    `Restore it from a backup with \`restore\`, or move ${folder} aside to begin a new history, in which no earlier change can be undone.`,
  );
}

/** Refuses one that is lost. Folders of release 0.1.0 have no witness, but blobs tell as much. */
export function hasJournal(folder: string): boolean {
  const blobs = join(folder, 'blobs');
  const witnessed = isWitnessed(folder);
  const file = statSync(journalIn(folder), { throwIfNoEntry: false });
  if (file?.size) return true;
  if (witnessed || (file && existsSync(blobs) && readdirSync(blobs).length > 0)) throw lost(folder);
  return false;
}
