/** What the dashboard needs of one run and the state forgets: when each item moved, and what the run referred to. */
import type { Entry } from '../../journal/events.js';
import { type ItemRecord, type Run, type State, runOf } from '../../journal/state.js';
import { type Status, statusOf } from '../../journal/status.js';
import type { Journal } from '../../journal/store.js';
import type { RunSummary } from '../../journal/summary.js';
import type { ModelInfo } from '../../model/model.js';
import type { Note } from '../api.js';
import { wordingOf } from './wording.js';

/** Of what operators and scans have done since a run ended, no more entries than this are read again. */
const AFTERMATH = 500;

function statusNow({ blockers }: State, { state, blocker }: ItemRecord): Status | null {
  return state ? statusOf(state, blockers.get(blocker ?? '')?.kind) : null;
}

/** Nothing for bookkeeping that moved no item. */
export function noteOf({ seq, at, event }: Entry, state: State): Note | undefined {
  const moves = state.moved.map((record): Note['moves'][number] => [record.item.id, statusNow(state, record)]);
  const text = wordingOf(event, state);
  return text || moves.length > 0 ? { seq, at, type: event.type, text, moves } : undefined;
}

export class History {
  readonly notes: Note[] = [];
  /** Those that the run knew, which a reset of the target takes out of the state. */
  readonly records = new Map<string, ItemRecord>();
  /** By item, the one that the Architect said must come first. */
  readonly prerequisites = new Map<string, string>();
  /** As the run began. */
  readonly opening = new Map<string, Status>();
  model?: ModelInfo;
  /** Of an earlier run, as that left it, and with no `run` of its own. */
  readonly state: State;
  readonly run: Run;
  /** `notes` lacks none after this entry. */
  readonly completeAfter: number;

  constructor(journal: Journal, { id, firstSeq, lastSeq }: RunSummary) {
    const latest = journal.state.run?.id === id ? journal.state.run : undefined;
    const through = latest ? Math.min(journal.state.seq, lastSeq + AFTERMATH) : lastSeq;
    const then = journal.replay(firstSeq - 1, through, (before) => {
      for (const [item, record] of before.items) {
        const status = statusNow(before, record);
        this.records.set(item, record);
        if (status) this.opening.set(item, status);
      }
      return (entry, state) => this.hear(entry, state);
    });
    this.run = latest ?? runOf(then);
    this.state = latest ? journal.state : { ...then, run: undefined };
    this.completeAfter = through < journal.state.seq ? journal.state.seq : firstSeq - 1;
  }

  hear(entry: Entry, state: State): void {
    const { event } = entry;
    if (event.type === 'advised' && event.prerequisite) this.prerequisites.set(event.item, event.prerequisite);
    if (event.type === 'model_called') this.model = event.model;
    for (const record of state.moved) this.records.set(record.item.id, record);
    const note = noteOf(entry, state);
    if (note) this.notes.push(note);
  }

  recordOf(item: string): ItemRecord | undefined {
    return this.state.items.get(item) ?? this.records.get(item);
  }

  /** The place in `notes` of the first one after an entry. */
  indexAfter(seq: number): number {
    let [low, high] = [0, this.notes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.notes[middle]?.seq ?? Infinity) > seq) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
