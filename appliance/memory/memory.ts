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
  `ALTER TABLE lessons ADD COLUMN imported TEXT;
   ALTER TABLE fixes ADD COLUMN imported TEXT;`,
  'ALTER TABLE fixes ADD COLUMN retiredBy TEXT;',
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
  /** The model's words on a failure, or the skill's on a change that was proven. */
  text: string;
  at: number;
  /** Attempts that had it in their prompt and were proven, or failed. */
  wins: number;
  losses: number;
  /** A person, or "its record". */
  retiredBy: string | null;
  /** From which file, by whom and when; null where it was learnt here. */
  imported: string | null;
}

export interface Fix extends Source {
  environment: string;
  item: string;
  revision: string;
  change: Change;
  imported: string | null;
}

export type NewLesson = Omit<Lesson, 'id' | 'wins' | 'losses' | 'retiredBy' | 'imported'>;

type FixRow = Omit<Fix, 'change'> & { change: string };

const fixOf = (row: FixRow): Fix => ({ ...row, change: JSON.parse(row.change) as Change });

export class Memory {
  private readonly db: Database;

  constructor(file: string) {
    this.db = openDatabase(file, migrations);
  }

  /** Returns the lesson's id. The same words are one lesson, so saying them again revives no retired one. */
  addLesson(lesson: NewLesson): number {
    const sql = `INSERT INTO lessons (environment, family, item, text, journal, attempt, at)
                 VALUES (@environment, @family, @item, @text, @journal, @attempt, @at)
                 ON CONFLICT DO UPDATE SET text = text RETURNING id`;
    return this.db.prepare(sql).pluck().get(lesson) as number;
  }

  isRetired(lesson: number): boolean {
    return this.db.prepare('SELECT 1 FROM lessons WHERE id = ? AND retiredBy IS NOT NULL').get(lesson) !== undefined;
  }

  /** The family's own, and then other families' that have more wins than losses. The most credit first, then the newest. */
  lessonsFor(environment: string, family: string, limit: number): Lesson[] {
    const sql = `SELECT * FROM lessons
                 WHERE environment = @environment AND (family = @family OR wins > losses) AND retiredBy IS NULL
                 ORDER BY family = @family DESC, wins - losses DESC, id DESC LIMIT @limit`;
    return this.db.prepare<unknown[], Lesson>(sql).all({ environment, family, limit });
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

  /** A resumed run tells of its proofs again, which must not revive a fix that was retired meanwhile. */
  addFix(environment: string, item: Item, change: Change, source: Source): void {
    const sql = `INSERT INTO fixes VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)
                 ON CONFLICT DO UPDATE SET change = excluded.change, journal = excluded.journal,
                   attempt = excluded.attempt, imported = NULL, retiredBy = NULL
                 WHERE journal != excluded.journal OR attempt != excluded.attempt`;
    this.db
      .prepare(sql)
      .run(environment, item.id, item.revision, JSON.stringify(change), source.journal, source.attempt);
  }

  /** Says whether it had any. The rows stay, so that importing the same fix again does not bring it back. */
  retireFixes(environment: string, item: string, by: string): boolean {
    const sql = 'UPDATE fixes SET retiredBy = ? WHERE environment = ? AND item = ? AND retiredBy IS NULL';
    return this.db.prepare(sql).run(by, environment, item).changes > 0;
  }

  /** One that a proof on this appliance has upheld. */
  fixFor(environment: string, item: Item): Change | undefined {
    const fix = this.find(environment, item);
    return fix?.imported === null ? fix.change : undefined;
  }

  /** One that came in a file, and has yet to be reviewed. */
  importedFor(environment: string, item: Item): Fix | undefined {
    const fix = this.find(environment, item);
    return fix?.imported ? fix : undefined;
  }

  fixes(): Fix[] {
    const sql = 'SELECT * FROM fixes WHERE retiredBy IS NULL ORDER BY environment, item';
    return this.db.prepare<[], FixRow>(sql).all().map(fixOf);
  }

  /**
   * Takes all of them in or none, and counts those that were new. Lessons start without credit. Whatever was learnt,
   * proven or retired here stays as it is.
   */
  takeIn(lessons: NewLesson[], fixes: Omit<Fix, 'imported'>[], imported: string): { lessons: number; fixes: number } {
    const addLesson = this.db.prepare(
      `INSERT INTO lessons (environment, family, item, text, journal, attempt, at, imported)
       VALUES (@environment, @family, @item, @text, @journal, @attempt, @at, @imported) ON CONFLICT DO NOTHING`,
    );
    const addFix = this.db.prepare(
      `INSERT INTO fixes VALUES (@environment, @item, @revision, @change, @journal, @attempt, @imported, NULL)
       ON CONFLICT DO UPDATE
       SET change = @change, journal = @journal, attempt = @attempt, imported = @imported, retiredBy = NULL
       WHERE (imported IS NOT NULL OR retiredBy IS NOT NULL) AND change -> 'body' != @change -> 'body'`,
    );
    const write = this.db.transaction(() => ({
      lessons: lessons.filter((lesson) => addLesson.run({ ...lesson, imported }).changes).length,
      fixes: fixes.filter((fix) => addFix.run({ ...fix, change: JSON.stringify(fix.change), imported }).changes).length,
    }));
    return write.immediate();
  }

  private find(environment: string, { id, revision }: Item): Fix | undefined {
    const sql = 'SELECT * FROM fixes WHERE environment = ? AND item = ? AND revision = ? AND retiredBy IS NULL';
    const row = this.db.prepare<unknown[], FixRow>(sql).get(environment, id, revision);
    return row && fixOf(row);
  }

  close(): void {
    this.db.close();
  }
}
