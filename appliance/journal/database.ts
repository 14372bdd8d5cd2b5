import Database from 'better-sqlite3';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, Refusal } from '../errors.js';

/**
 * Opens a database whose format version is the number of migrations applied to it. Other processes can read and
 * write it at the same time, and a finished write outlives a power cut. One that is only read keeps its format.
 */
export function openDatabase(file: string, migrations: string[] | undefined, readonly = false): Database.Database {
  let db: Database.Database | undefined;
  try {
    if (!readonly) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    db = new Database(file, { readonly, timeout: 30_000 });
    migrate(db, migrations);
    return db;
  } catch (error) {
    db?.close();
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `Cannot open ${file}: ${messageOf(error)}.`,
      'Check its permissions and the free space. If it is damaged, restore it from a backup or move it aside.',
    );
  }
}

/**
 * For one reading. SQLite needs a new file beside a database even to read it, so where the folder is full or read-only,
 * this reads a copy in memory. Without `migrations`, any format will do.
 */
export function glanceAt(file: string, migrations?: string[]): Database.Database {
  try {
    return openDatabase(file, migrations, true);
  } catch (error) {
    // The copy would lack what is still in the log.
    const [size, logged] = [file, `${file}-wal`].map((one) => statSync(one, { throwIfNoEntry: false })?.size ?? 0);
    if (logged || (size ?? 0) < 100) throw error;
    // These two bytes say that it has a log.
    const db = new Database(readFileSync(file).fill(1, 18, 20), { readonly: true });
    try {
      migrate(db, migrations);
      return db;
    } catch {
      db.close();
      throw error;
    }
  }
}

function migrate(db: Database.Database, migrations: string[] | undefined): void {
  const version = (): number => db.pragma('user_version', { simple: true }) as number;
  if (version() > (migrations?.length ?? Infinity)) {
    throw new Refusal(
      `${db.name} has format ${version()}, and this release reads up to ${migrations?.length}.`,
      'Use the release of stigwright that wrote it, or a later one.',
    );
  }
  if (db.readonly || !migrations) return;
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = FULL');
  if (version() === migrations.length) return;
  db.transaction(() => {
    for (const migration of migrations.slice(version())) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}
