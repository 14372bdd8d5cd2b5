import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { systemClock } from '../support/clock.js';
import type { Clock } from '../support/clock.js';
import type { Blobs, Notes } from '../skill.js';
import { openBlobs } from './blobs.js';
import { Cache, type Folded, STRIDE_BYTES } from './cache.js';
import { Chain, type Link, ORIGIN, type Row } from './chain.js';
import type { Entry, Event } from './events.js';
import { step } from './fold.js';
import { forget } from './forget.js';
import { hasJournal, isWitnessed, journalIn, lost, witness } from './lost.js';
import { emptyState } from './state.js';
import type { State } from './state.js';
import { type RunSummary, summarise } from './summary.js';

export type Listener = (entry: Entry, state: State) => void;

type Decide = (state: State) => Event[];

/** Less than this is folded sooner than a state is stored. */
const WORTH_KEEPING = 2 ** 16;

const unfolded = (): Folded => ({ state: emptyState(), head: ORIGIN.hash, bytes: 0 });
const linkOf = ({ state, head }: Folded): Link => ({ seq: state.seq, hash: head });

/** The history of one target under one skill, across all runs. Several processes may have it open. */
export class Journal {
  /** Changes in place as entries are appended, and at each `refresh`. Of earlier runs it holds what `forget` leaves. */
  readonly state: State;
  readonly blobs: Blobs;
  readonly notes: Notes = {
    read: (topic) => this.state.notes.get(topic) ?? new Map(),
    write: (topic, values) => this.append({ type: 'noted', topic, values }),
  };
  readonly chain: Chain;
  private readonly folded: Folded;
  private readonly cache: Cache;
  /** How much had been folded when the state was last stored. */
  private keptBytes: number;
  private readonly clock: Pick<Clock, 'now'>;
  private readonly listeners = new Set<Listener>();

  /**
   * Creates the journal where there is none, unless `readonly`. Refuses one that is lost, or whose chain is broken after
   * the last state in the cache.
   */
  constructor(
    readonly folder: string,
    { readonly = false, clock = systemClock }: { readonly?: boolean; clock?: Pick<Clock, 'now'> } = {},
  ) {
    this.clock = clock;
    this.blobs = openBlobs(join(folder, 'blobs'));
    const witnessed = hasJournal(folder) && isWitnessed(folder);
    this.chain = new Chain(journalIn(folder), readonly);
    this.cache = new Cache(folder, this.chain);
    this.folded = this.cache.open() ?? unfolded();
    ({ state: this.state, bytes: this.keptBytes } = this.folded);
    try {
      this.refresh();
      if (this.state.seq === 0 && witnessed) throw lost(folder);
      if (readonly) return;
      if (this.state.seq === 0)
        this.update((state) => (state.seq > 0 ? [] : [{ type: 'created', journal: randomBytes(4).toString('hex') }]));
      witness(folder, this.state.journal);
    } catch (error) {
      this.cache.close();
      this.chain.close();
      throw error;
    }
  }

  /** The hash of the last entry folded. */
  get head(): string {
    return this.folded.head;
  }

  /** Writes all of the events or none, durably. */
  append(...events: Event[]): void {
    this.update(() => events);
  }

  /** Like `append`, but no other process can write between the look at the state and the write. */
  update(decide: Decide): void {
    this.chain.exclusively(() => {
      const bodies = decide(this.refresh()).map((event) => JSON.stringify(event));
      this.chain.append(linkOf(this.folded), Math.round(this.clock.now()), bodies);
    });
    this.refresh();
  }

  /** Folds in whatever has been appended since, by any process. */
  refresh(): State {
    for (const row of this.chain.soundRows(linkOf(this.folded))) {
      if (row.seq <= this.state.seq) continue;
      const entry = this.take(this.folded, row);
      // During a run the state is at its largest, and the run would wait.
      if (!this.state.run || this.state.run.outcome) this.keep(STRIDE_BYTES);
      for (const listener of this.listeners) listener(entry, this.state);
    }
    return this.state;
  }

  /** Hears of each entry once it is folded. Returns the function that stops it. A listener must not throw. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Folds the entries with `after < seq <= through` again. `begin` gets the state before them, and returns who hears each. */
  replay(after: number, through: number, begin: (state: State) => Listener): State {
    const folded = this.cache.upTo(after) ?? unfolded();
    const advance = (last: number, listener?: Listener): void => {
      for (const row of this.chain.soundRows(linkOf(folded))) {
        if (row.seq > last) return;
        const entry = this.take(folded, row);
        listener?.(entry, folded.state);
      }
    };
    advance(after);
    advance(through, begin(folded.state));
    return folded.state;
  }

  /** The runs with these numbers, oldest first. */
  runs(first = 1, last = Infinity): RunSummary[] {
    const { run } = this.state;
    if (!run) return [];
    const earlier = this.cache.runs(first, Math.min(last, run.id - 1));
    return first <= run.id && run.id <= last ? [...earlier, summarise(this.state, run)] : earlier;
  }

  /** Every entry up to this one, each checked against the chain. Their `fold` is the whole state, with nothing forgotten. */
  *entries(through = Infinity): Generator<Entry> {
    for (const row of this.chain.soundRows()) {
      if (row.seq > through) return;
      yield entryOf(row);
    }
  }

  close(): void {
    this.keep(WORTH_KEEPING);
    this.cache.close();
    this.chain.close();
  }

  private take(folded: Folded, row: Row): Entry {
    const [entry, { state }] = [entryOf(row), folded];
    const starts = entry.event.type === 'run_started';
    const ended = starts ? state.run : undefined;
    if (starts) forget(state);
    step(state, entry);
    if (ended && folded === this.folded) this.cache.add(summarise(state, ended));
    folded.head = row.hash;
    folded.bytes += row.body.length;
    return entry;
  }

  private keep(newBytes: number): void {
    if (this.folded.bytes - this.keptBytes < newBytes) return;
    this.keptBytes = this.folded.bytes;
    this.cache.keep(this.folded);
  }
}

function entryOf({ seq, at, hash, body }: Row): Entry {
  return { seq, at, hash, event: JSON.parse(body) as Event };
}
