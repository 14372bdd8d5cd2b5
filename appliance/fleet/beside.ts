/** The small files beside a journal that are made from it, and that any reader can make again. */
import { readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isOurs } from '../journal/cache.js';
import { journalIn } from '../journal/lost.js';
import { replaceFile } from '../support/files.js';

/** An empty file counts as none, since a reader leaves an empty log beside a database. */
export function stampOf(file: string): string {
  const stat = statSync(file, { throwIfNoEntry: false });
  return stat?.size ? `${stat.ino} ${stat.size} ${stat.mtimeMs}` : '';
}

/** Changes with each write to the journal in this folder. */
export const journalStamp = (home: string): string => [journalIn(home), `${journalIn(home)}-wal`].map(stampOf).join();

export function readBeside<Value>(file: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as Value;
  } catch {
    return undefined;
  }
}

/** False where it cannot be stored. The next reader then makes its own. */
export function storeBeside(file: string, value: object): boolean {
  try {
    if (!isOurs(dirname(file))) return false;
    replaceFile(file, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
