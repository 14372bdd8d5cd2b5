/** What outlasts a run and is shared by targets: lessons, and fixes that a proof has upheld. */
import type { Database } from 'better-sqlite3';
import { Refusal } from '../errors.js';
import { openDatabase } from '../journal/database.js';
import type { Change, Item } from '../skill.js';

const migrations = [
  `CREATE TABLE lessons (
     id INTEGER PRIMARY KEY, environment TEXT NOT NULL, family TEXT NOT NULL, item TEXT NOT NULL, text TEXT NOT NULL,
     journal TEXT NOT NULL, attempt INTEGER NOT NULL, at INTEGER NOT NULL,
     wins INTEGER NOT NULL DEFAULT 0, losses INTEGER NOT NULL DEFAULT 0, retiredBy TEXT,
     UNIQUE (environment, family, text)) STRICT;
   CREATE INDEX best_lessons ON lessons (environment, family, wins - losses DESC, id DESC) WHERE retiredBy IS NULL;
   CREATE TABLE outcomes (
     lesson INTEGER NOT NULL, journal TEXT NOT NULL, attempt INTEGER NOT NULL,
     PRIMARY KEY (lesson, journal, attempt)) STRICT;
   CREATE TABLE fixes (
     environment TEXT NOT NULL, item TEXT NOT NULL, revision TEXT NOT NULL, change TEXT NOT NULL,
     journal TEXT NOT NULL, attempt INTEGER NOT NULL,
     PRIMARY KEY (environment, item, revision)) STRICT;`,
];

/** The graded attempt that something was learnt from. */
export interface Source {
  journal: string;
  attempt: number;
}

export interface Lesson extends Source {
  id: number;
  environment: string;
  family: string;
  item: string;
  /** The model's words. */
  text: string;
  at: number;
  /** Attempts that had it in their prompt and were proven, or failed. */
  wins: number;
  losses: number;
  /** A person, or "its record". */
  retiredBy: string | null;
}

export class Memory {
  private readonly db: Database;

  constructor(file: string) {
    this.db = openDatabase(file, migrations);
  }

  /** Returns the lesson's id. The same words are one lesson, so saying them again revives no retired one. */
  addLesson(lesson: Omit<Lesson, 'id' | 'wins' | 'losses' | 'retiredBy'>): number {
    const sql = `INSERT INTO lessons (environment, family, item, text, journal, attempt, at)
                 VALUES (@environment, @family, @item, @text, @journal, @attempt, @at)
                 ON CONFLICT DO UPDATE SET text = text RETURNING id`;
    return this.db.prepare(sql).pluck().get(lesson) as number;
  }

  /** Those with the most credit first, then the newest. */
  lessonsFor(environment: string, family: string, limit: number): Lesson[] {
    const sql = `SELECT * FROM lessons WHERE environment = ? AND family = ? AND retiredBy IS NULL
                 ORDER BY wins - losses DESC, id DESC LIMIT ?`;
    return this.db.prepare<unknown[], Lesson>(sql).all(environment, family, limit);
  }

  /** Retired ones too. */
  lessons(): Lesson[] {
    return this.db.prepare<[], Lesson>('SELECT * FROM lessons ORDER BY id').all();
  }

  /** Counts each attempt once, and retires a lesson whose losses exceed its wins by `margin`. */
  credit(lesson: number, source: Source, won: boolean, margin: number): void {
    const record = this.db.transaction(() => {
      const outcome = this.db.prepare('INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?)');
      if (outcome.run(lesson, source.journal, source.attempt).changes === 0) return;
      this.db.prepare('UPDATE lessons SET wins = wins + ?, losses = losses + ? WHERE id = ?').run(+won, +!won, lesson);
      const sql = `UPDATE lessons SET retiredBy = 'its record' WHERE id = ? AND retiredBy IS NULL AND losses - wins >= ?`;
      this.db.prepare(sql).run(lesson, margin);
    });
    record.immediate();
  }

  retire(lesson: number, by: string): void {
    const { changes } = this.db.prepare('UPDATE lessons SET retiredBy = ? WHERE id = ?').run(by, lesson);
    if (changes === 0) throw new Refusal(`There is no lesson ${lesson}.`, '`lessons` lists them with their numbers.');
  }

  addFix(environment: string, item: Item, change: Change, source: Source): void {
    this.db
      .prepare('INSERT OR REPLACE INTO fixes VALUES (?, ?, ?, ?, ?, ?)')
      .run(environment, item.id, item.revision, JSON.stringify(change), source.journal, source.attempt);
  }

  fixFor(environment: string, item: Item): Change | undefined {
    const sql = 'SELECT change FROM fixes WHERE environment = ? AND item = ? AND revision = ?';
    const change = this.db.prepare(sql).pluck().get(environment, item.id, item.revision) as string | undefined;
    return change === undefined ? undefined : (JSON.parse(change) as Change);
  }

  close(): void {
    this.db.close();
  }
}
