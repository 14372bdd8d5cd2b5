/**
 * Keeps `restore` apart from every command that writes to what it replaces. Node has no shared lock of its own, so
 * these are SQLite's, on empty files. The kernel frees them when their process ends, however it does.
 */
import Database from 'better-sqlite3';
import { join } from 'node:path';
import { Refusal } from '../errors.js';
import { makeFolder } from '../support/files.js';

type Lock = [name: string, how: 'shared' | 'alone'];

const STATE = 'state';
const RESTORE = 'restore';
const ofTarget = (name: string): string => `target-${name}`;
const restoring = (): Refusal => new Refusal('A `restore` is at work on the state.', 'Wait for it to end.');

function take(state: string, [name, how]: Lock, busy: Refusal): Database.Database | undefined {
  let db: Database.Database | undefined;
  try {
    makeFolder(join(state, 'locks'));
    db = new Database(join(state, 'locks', name), { timeout: how === 'shared' ? 5000 : 0 });
    return db.exec(
      how === 'shared' ? 'BEGIN; SELECT 1 FROM sqlite_schema' : 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE',
    );
  } catch (error) {
    db?.close();
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') throw busy;
    // A folder that is full or read-only can still be backed up, and nothing can be restored into it.
    if (how === 'shared') return undefined;
    throw error;
  }
}

async function holding<T>(state: string, locks: Lock[], busy: Refusal, work: () => Promise<T>): Promise<T> {
  const held: (Database.Database | undefined)[] = [];
  try {
    for (const lock of locks) held.push(take(state, lock, busy));
    return await work();
  } finally {
    for (const db of held) db?.close();
  }
}

export function whileWriting<T>(state: string, target: string, work: () => Promise<T>): Promise<T> {
  const locks = [STATE, ofTarget(target)].map((name): Lock => [name, 'shared']);
  return holding(state, locks, restoring(), work);
}

export function withoutRestore<T>(state: string, work: () => Promise<T>): Promise<T> {
  return holding(state, [[RESTORE, 'shared']], restoring(), work);
}

/** Of one target, or of what all of them share. */
export function whileRestoring<T>(state: string, target: string | undefined, work: () => Promise<T>): Promise<T> {
  const busy = new Refusal(
    `Another command is at work on ${target ?? 'the state'}, such as a run, a scan, an undo or a backup. Nothing was changed.`,
    'Stop it, or wait for its end.',
  );
  const locks = [RESTORE, target ? ofTarget(target) : STATE].map((name): Lock => [name, 'alone']);
  return holding(state, locks, busy, work);
}
