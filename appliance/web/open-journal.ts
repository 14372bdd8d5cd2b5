/** A journal that the service has open, because someone is looking at its target. */
import { statSync } from 'node:fs';
import { Journal } from '../journal/store.js';
import type { Shelf } from '../fleet/lookout.js';
import type { Clock } from '../support/clock.js';
import type { Note } from './api.js';
import { History, noteOf } from './views/history.js';
import { LiveView } from './views/runs.js';
import { LiveStanding } from './views/standing.js';

const NOTES_AT_ONCE = 500;

export class OpenJournal {
  readonly journal: Journal;
  readonly live: LiveView;
  readonly standing: LiveStanding;
  usedAt = Date.now();
  private readonly inode: number;
  private latest?: History;
  /** The page compares two runs. */
  private earlier: History[] = [];

  constructor(id: string, { home, target, answers }: Shelf, clock: Pick<Clock, 'now'>) {
    this.journal = new Journal(home, { clock });
    this.inode = statSync(this.journal.chain.file).ino;
    this.live = new LiveView(id);
    this.standing = new LiveStanding({ file: answers, target, journal: this.journal });
    this.journal.listen((entry, state) => {
      if (entry.event.type === 'run_started') this.latest = undefined;
      this.latest?.hear(entry, state);
    });
  }

  /** By `restore`, say. */
  get replaced(): boolean {
    return statSync(this.journal.chain.file, { throwIfNoEntry: false })?.ino !== this.inode;
  }

  /** Of a run by its number, or `latest`. */
  history(name: string): History | undefined {
    const latest = this.journal.state.run?.id;
    const id = name === 'latest' ? latest : /^[1-9]\d*$/.test(name) ? Number(name) : undefined;
    const known = [this.latest, ...this.earlier].find((history) => history && history.run.id === id);
    const [run] = known || !id ? [] : this.journal.runs(id, id);
    if (!run) return known;
    const history = new History(this.journal, run);
    if (id === latest) this.latest = history;
    else this.earlier = [history, ...this.earlier.slice(0, 1)];
    return history;
  }

  /** Some of the notes after an entry, and the entry up to which they go. */
  notesAfter(seq: number): { notes: Note[]; through: number } {
    const last = this.journal.state.seq;
    if (seq >= last) return { notes: [], through: seq };
    const history = this.history('latest');
    if (history && seq >= history.completeAfter) {
      const first = history.indexAfter(seq);
      const notes = history.notes.slice(first, first + NOTES_AT_ONCE);
      return { notes, through: notes[NOTES_AT_ONCE - 1]?.seq ?? last };
    }
    const notes: Note[] = [];
    const through = Math.min(last, seq + NOTES_AT_ONCE);
    this.journal.replay(seq, through, () => (entry, state) => notes.push(...[noteOf(entry, state) ?? []].flat()));
    return { notes, through };
  }
}
