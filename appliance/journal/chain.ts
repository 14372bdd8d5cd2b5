/** The stored entries of one journal, each tied by its hash to all before it. */
import type { Database, Statement } from 'better-sqlite3';
import { dirname } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { Refusal, messageOf } from '../errors.js';
import { sha256 } from '../support/digest.js';
import { glanceAt, openDatabase } from './database.js';

const APPEND_ONLY = `BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;`;
const migrations = [
  `CREATE TABLE events (seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, body TEXT NOT NULL, hash TEXT NOT NULL) STRICT;
   CREATE TRIGGER no_update BEFORE UPDATE ON events ${APPEND_ONLY}
   CREATE TRIGGER no_delete BEFORE DELETE ON events ${APPEND_ONLY}`,
  `CREATE TABLE packs (last INTEGER PRIMARY KEY, rows BLOB NOT NULL) STRICT;
   CREATE TRIGGER no_repack BEFORE UPDATE ON packs ${APPEND_ONLY}
   CREATE TRIGGER no_unpack BEFORE DELETE ON packs ${APPEND_ONLY}
   DROP TRIGGER IF EXISTS no_delete;
   CREATE TRIGGER no_delete BEFORE DELETE ON events WHEN OLD.seq > (SELECT ifnull(max(last), 0) FROM packs) ${APPEND_ONLY}`,
  // The tables stay. A release that does not know that an approval can be withdrawn must not read such a journal.
  '',
];

/** An entry as it is stored: `body` is the event's JSON, exactly as it was hashed. */
export interface Row {
  seq: number;
  at: number;
  body: string;
  hash: string;
}

/** A place in a chain. */
export type Link = Pick<Row, 'seq' | 'hash'>;

export const ORIGIN: Link = { seq: 0, hash: '0'.repeat(64) };
const PAGE_BYTES = 2 ** 20;
const PACK_BYTES = 8 * 2 ** 20;
/** One night's entries are much like the last's, and this window reaches back to them. */
const PACKING = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 23 } };

function hashOf(previous: string, { seq, at, body }: Omit<Row, 'hash'>): string {
  return sha256(`${previous}\n${seq}\n${at}\n${body}`);
}

const follows = (previous: Link, row: Row): boolean =>
  row.seq === previous.seq + 1 && row.hash === hashOf(previous.hash, row);

/** Follows a chain from its first row. `brokenAt` is the first entry that was changed, dropped or added. */
export function verifyChain(rows: Iterable<Row>): { entries: number; head: string; brokenAt?: number } {
  let last = ORIGIN;
  for (const row of rows) {
    if (!follows(last, row)) return { entries: last.seq, head: last.hash, brokenAt: last.seq + 1 };
    last = row;
  }
  return { entries: last.seq, head: last.hash };
}

export class Chain {
  private readonly db: Database;
  private readonly select: Statement<[number], Row>;
  private insert?: Statement<[Row]>;

  constructor(
    readonly file: string,
    readonly = false,
  ) {
    this.db = readonly ? glanceAt(file, migrations) : openDatabase(file, migrations);
    try {
      this.select = this.db.prepare('SELECT seq, at, body, hash FROM events WHERE seq > ? ORDER BY seq');
    } catch (error) {
      this.db.close();
      throw this.damaged(`: ${messageOf(error)}`);
    }
  }

  /** The last entry, which is never packed. */
  tip(): Link {
    return this.db.prepare<[], Link>('SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1').get() ?? ORIGIN;
  }

  linkAt(seq: number): Link | undefined {
    const row = seq === 0 ? ORIGIN : this.page(seq - 1, 0)[0];
    return row?.seq === seq ? row : undefined;
  }

  /** Reads in pages, so that the caller may append, or stop, at any point. */
  *rows(after = 0): Generator<Row> {
    for (let rows; (rows = this.page(after)).length > 0; after = rows.at(-1)?.seq ?? after) yield* rows;
  }

  /** Like `rows`, and refuses one that does not follow from those before. */
  *soundRows(after = ORIGIN): Generator<Row> {
    for (const row of this.rows(after.seq)) {
      if (!follows(after, row)) throw this.damaged(` at entry ${after.seq + 1}: its hash chain is broken`);
      after = row;
      yield row;
    }
  }

  /** Refuses a chain that is broken anywhere. Returns its last entry. */
  verify(): Link {
    let last = ORIGIN;
    for (const { seq, hash } of this.soundRows()) last = { seq, hash };
    return last;
  }

  /** No other process can write during the work. All that it appends is kept, or none. */
  exclusively(work: () => void): void {
    this.db.transaction(work).immediate();
  }

  append(last: Link, at: number, bodies: string[]): void {
    this.insert ??= this.db.prepare('INSERT INTO events VALUES (@seq, @at, @body, @hash)');
    for (const body of bodies) {
      const row = { seq: last.seq + 1, at, body };
      last = { seq: row.seq, hash: hashOf(last.hash, row) };
      this.insert.run({ ...row, ...last });
    }
  }

  /** Compresses the entries up to this one. They read as before. Returns how many it packed. */
  pack(through: number): number {
    const last = Math.min(through, this.tip().seq - 1);
    let packed = 0;
    for (let rows; (rows = this.loose(0, PACK_BYTES).filter(({ seq }) => seq <= last)).length > 0;) {
      const [end, data] = [rows.at(-1)?.seq, brotliCompressSync(JSON.stringify(rows), PACKING)];
      this.exclusively(() => {
        this.db.prepare('INSERT INTO packs VALUES (?, ?)').run(end, data);
        this.db.prepare('DELETE FROM events WHERE seq <= ?').run(end);
      });
      packed += rows.length;
    }
    if (packed > 0) this.db.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
    return packed;
  }

  close(): void {
    this.db.close();
  }

  private page(after: number, bytes = PAGE_BYTES): Row[] {
    const rows = this.loose(after, bytes);
    const gap = (rows[0]?.seq ?? 0) > after + 1;
    return (gap ? this.packed(after) : undefined) ?? rows;
  }

  private loose(after: number, bytes: number): Row[] {
    const rows: Row[] = [];
    for (const row of this.select.iterate(after)) if (rows.push(row) && (bytes -= row.body.length) < 0) break;
    return rows;
  }

  /** A reader does not migrate, and format 1 has no packs. */
  private packed(after: number): Row[] | undefined {
    if (this.db.pragma('user_version', { simple: true }) === 1) return undefined;
    const sql = 'SELECT rows FROM packs WHERE last > ? ORDER BY last LIMIT 1';
    const data = this.db.prepare<[number], Buffer>(sql).pluck().get(after);
    try {
      return data && (JSON.parse(brotliDecompressSync(data).toString()) as Row[]).filter(({ seq }) => seq > after);
    } catch {
      throw this.damaged(` at entry ${after + 1}: it cannot be unpacked`);
    }
  }

  private damaged(how: string): Refusal {
    return new Refusal(
      `${this.file} was changed or damaged${how}.`,
      `Restore it from a backup with \`restore\`, or move ${dirname(this.file)} aside to begin a new history.`,
    );
  }
}
