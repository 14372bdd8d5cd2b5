import Database from 'better-sqlite3';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { openDatabase } from '../../../appliance/journal/database.js';
import { fold } from '../../../appliance/journal/fold.js';
import { verifyChain } from '../../../appliance/journal/chain.js';
import { Journal } from '../../../appliance/journal/store.js';
import { world } from '../loop/helpers.js';
import { change, fixable, good } from '../loop/world.js';

let folder;
let journal;
const note = (reason) => ({ type: 'run_refused', reason });

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'stigwright-test-'));
  journal = new Journal(folder);
  journal.append(note('one'), note('two'), note('three'));
});
afterEach(() => {
  journal.close();
  rmSync(folder, { recursive: true });
});

function tamper(sql) {
  const db = new Database(journal.chain.file);
  try {
    db.exec(sql);
  } finally {
    db.close();
  }
}

test('two writers keep one chain, and a reader follows it', () => {
  const [writer, reader] = [new Journal(folder), new Journal(folder, { readonly: true })];
  writer.append(note('four'));
  journal.append(note('five'));
  expect(reader.refresh().refused.reason).toBe('five');
  expect(verifyChain(reader.chain.rows())).toEqual({ entries: 6, head: journal.head });
  writer.close();
  reader.close();
});

test('events are written all together or not at all', () => {
  expect(() => journal.append(note('four'), note(1n))).toThrow();
  expect(journal.refresh().seq).toBe(4);
});

test('entries are read across pages, and up to a given one', () => {
  journal.append(...Array.from({ length: 2500 }, (_, i) => note(`${i}`)));
  expect([...journal.entries()]).toHaveLength(2504);
  expect(fold(journal.entries(3)).refused.reason).toBe('two');
});

test('the database itself refuses an edit', () => {
  expect(() => tamper('DELETE FROM events')).toThrow(/append-only/);
});

test.each([
  ['changed', `DROP TRIGGER no_update; UPDATE events SET body = replace(body, 'two', '2') WHERE seq = 3`],
  ['dropped', 'DROP TRIGGER no_delete; DELETE FROM events WHERE seq = 3'],
])('an entry that was %s is named', (_, sql) => {
  tamper(sql);
  expect(verifyChain(journal.chain.rows()).brokenAt).toBe(3);
  expect(() => new Journal(folder)).toThrow(/damaged at entry 3/);
});

test('an older format is migrated, and a newer one refused', () => {
  const file = join(folder, 'other.db');
  const migrations = ['CREATE TABLE t (a); INSERT INTO t VALUES (1)', 'ALTER TABLE t ADD b DEFAULT 2'];
  openDatabase(file, migrations.slice(0, 1)).close();
  const db = openDatabase(file, migrations);
  expect(db.prepare('SELECT * FROM t').all()).toEqual([{ a: 1, b: 2 }]);
  db.close();
  expect(() => openDatabase(file, migrations.slice(0, 1))).toThrow(/has format 2, and this release reads up to 1/);
});

test('a file that is no database is refused with a cure', () => {
  writeFileSync(join(folder, 'other.db'), 'not a database, but long enough to have a header');
  expect(() => openDatabase(join(folder, 'other.db'), [''])).toThrow(/Cannot open[^]*backup/);
});

test('a blob comes back as it was stored, or not at all', () => {
  const digest = journal.blobs.put(Buffer.from('results'));
  expect(journal.blobs.get(digest).toString()).toBe('results');
  writeFileSync(join(folder, 'blobs', `${digest}.gz`), gzipSync('forged'));
  expect(() => journal.blobs.get(digest)).toThrow(/content has changed/);
  expect(() => journal.blobs.get('../journal.db')).toThrow(/no digest/);
});

test('folding from the start gives the state that the run built step by step', async () => {
  const w = world([...fixable(3), { id: 'a', upstream: good('a', { boot: 'broken' }), plans: [change({ a: 'no' })] }]);
  await w.run();
  expect(fold(w.journal.entries())).toEqual(w.journal.state);
});
