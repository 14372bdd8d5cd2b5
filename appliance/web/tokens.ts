/** Who may use the service. Only a digest of each token is kept. */
import type { Database } from 'better-sqlite3';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { sha256 } from '../support/digest.js';
import { Refusal } from '../errors.js';
import { glanceAt, openDatabase } from '../journal/database.js';
import { using } from '../support/using.js';
import type { User } from './api.js';

/** The name under which a scheduled run is journalled. */
export const SCHEDULE = 'schedule';

const migrations = [
  `CREATE TABLE tokens (
     name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL CHECK (role IN ('operator', 'auditor')),
     digest TEXT NOT NULL UNIQUE, createdAt INTEGER NOT NULL) STRICT`,
];

/** Who has a token in this state folder. Nothing where it has no record that can be read. */
export function holdersIn(stateFolder: string): string[] | undefined {
  try {
    return using(glanceAt(join(stateFolder, 'tokens.db'), migrations), (db) =>
      db.prepare<[], string>('SELECT name FROM tokens ORDER BY name').pluck().all(),
    );
  } catch {
    return undefined;
  }
}

export class Tokens {
  private readonly db: Database;

  constructor(stateFolder: string) {
    this.db = openDatabase(join(stateFolder, 'tokens.db'), migrations);
  }

  /** Returns the token, which cannot be had again. */
  add({ name, role }: User): string {
    if (!/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,63}$/u.test(name) || name.toLowerCase() === SCHEDULE) {
      throw new Refusal(
        `"${name}" cannot be a user's name.`,
        `Use up to 64 letters, digits, ".", "_", "@" and "-", and not "${SCHEDULE}".`,
      );
    }
    const token = `sw_${randomBytes(32).toString('base64url')}`;
    const insert = this.db.prepare('INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?)');
    if (insert.run(name, role, sha256(token), Date.now()).changes > 0) return token;
    throw new Refusal(`${name} already has a token.`, `To replace it, first give \`token revoke ${name}\`.`);
  }

  revoke(name: string): void {
    if (this.db.prepare('DELETE FROM tokens WHERE name = ?').run(name).changes > 0) return;
    throw new Refusal(`${name} has no token.`, '`token list` shows who has one.');
  }

  list(): (User & { createdAt: number })[] {
    const sql = 'SELECT name, role, createdAt FROM tokens ORDER BY name';
    return this.db.prepare<[], User & { createdAt: number }>(sql).all();
  }

  /** Asks the database each time, so that a token works, and stops working, without a restart. */
  userOf(token: string): User | undefined {
    return this.db.prepare<[string], User>('SELECT name, role FROM tokens WHERE digest = ?').get(sha256(token));
  }

  close(): void {
    this.db.close();
  }
}
