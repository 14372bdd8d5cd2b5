/**
 * What has been folded before, so that opening a journal costs no more as it grows. All of it follows from the entries,
 * so a cache that is damaged, out of date or cannot be written costs only time.
 */
import Database from 'better-sqlite3';
import { readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sha256 } from '../support/digest.js';
import type { Chain, Link } from './chain.js';
import type { State } from './state.js';
import type { RunSummary } from './summary.js';

export interface Folded {
  state: State;
  head: string;
  /** Of all the entries in it. */
  bytes: number;
}

/** About this much lies between two states that are kept, so an earlier run is never further than that from one. */
export const STRIDE_BYTES = 16 * 2 ** 20;
const TABLES = `
  CREATE TABLE IF NOT EXISTS states (seq INTEGER PRIMARY KEY, hash TEXT, bytes INTEGER, data BLOB);
  CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, summary TEXT);`;

/** Names the code in these folders, so that nothing which another release worked out is taken for this one's. */
export function editionOf(...folders: URL[]): string {
  const files = folders.flatMap((folder) =>
    readdirSync(fileURLToPath(folder), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
  );
  const code = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).sort();
  return sha256([process.versions.v8, ...code].join()).slice(0, 12);
}

/** What root left in the folder of another account, that account could not bring up to date. */
export const isOurs = (folder: string): boolean => statSync(folder).uid === process.getuid?.();

let edition: string | undefined;

export class Cache {
  private db?: Database.Database;
  /** The runs that are over and not stored yet. */
  private readonly ended = new Map<number, RunSummary>();

  constructor(
    private readonly folder: string,
    private readonly chain: Chain,
  ) {}

  /** The latest state that is kept. Call it first. */
  open(): Folded | undefined {
    const name = `cache-${(edition ??= editionOf(new URL('.', import.meta.url)))}.db`;
    for (const spare of [name, undefined]) {
      try {
        const ours = isOurs(this.folder);
        if (ours) this.clear(spare);
        this.db = new Database(join(this.folder, name), { readonly: !ours });
        if (ours) this.db.exec(TABLES);
        return this.load(Infinity);
      } catch {
        this.close();
      }
    }
    return undefined;
  }

  /** The latest that is kept of the states up to this entry. */
  upTo(seq: number): Folded | undefined {
    try {
      return this.load(seq);
    } catch {
      return undefined;
    }
  }

  add(run: RunSummary): void {
    this.ended.set(run.id, run);
  }

  /** Those that are over, from `first` to `last`. */
  runs(first: number, last: number): RunSummary[] {
    const sql = 'SELECT summary FROM runs WHERE id BETWEEN ? AND ?';
    const stored = this.db?.prepare<number[], string>(sql).pluck().all(first, last) ?? [];
    const all = [...stored.map((text) => JSON.parse(text) as RunSummary), ...this.ended.values()];
    const wanted = all.filter(({ id }) => id >= first && id <= last);
    return [...new Map(wanted.map((run) => [run.id, run])).values()].sort((a, b) => a.id - b.id);
  }

  keep({ state, head, bytes }: Folded): void {
    const { db } = this;
    if (!db || db.readonly) return;
    const data = gzipSync(serialize(state), { level: 1 });
    const write = db.transaction(() => {
      const addRun = db.prepare('INSERT OR IGNORE INTO runs VALUES (?, ?)');
      for (const run of this.ended.values()) addRun.run(run.id, JSON.stringify(run));
      const sql = 'SELECT seq, bytes FROM states WHERE seq < ? ORDER BY seq DESC LIMIT 2';
      const [latest, before] = db.prepare<[number], { seq: number; bytes: number }>(sql).all(state.seq);
      if (latest && latest.bytes - (before?.bytes ?? 0) < STRIDE_BYTES)
        db.prepare('DELETE FROM states WHERE seq = ?').run(latest.seq);
      db.prepare('INSERT OR IGNORE INTO states VALUES (?, ?, ?, ?)').run(state.seq, head, bytes, data);
    });
    try {
      write.immediate();
      this.ended.clear();
    } catch {
      // The next opening folds further.
    }
  }

  close(): void {
    this.db?.close();
    this.db = undefined;
  }

  private load(through: number): Folded | undefined {
    const sql = 'SELECT * FROM states WHERE seq <= ? ORDER BY seq DESC LIMIT 1';
    const row = this.db?.prepare<[number], Link & { bytes: number; data: Buffer }>(sql).get(through);
    if (!row) return undefined;
    if (this.chain.linkAt(row.seq)?.hash !== row.hash) throw new Error('The cache is of another history');
    return { state: deserialize(gunzipSync(row.data)) as State, head: row.hash, bytes: row.bytes };
  }

  private clear(spare: string | undefined): void {
    const caches = readdirSync(this.folder).filter((name) => name.startsWith('cache-'));
    for (const name of caches) if (!spare || !name.startsWith(spare)) rmSync(join(this.folder, name), { force: true });
  }
}
