/** What the dashboard needs and the state forgets: when each item moved, and what past runs referred to. */
import type { BlockerKind, Entry } from '../../journal/events.js';
import { step } from '../../journal/fold.js';
import { emptyState } from '../../journal/state.js';
import type { State } from '../../journal/state.js';
import type { Journal } from '../../journal/store.js';
import type { ModelInfo } from '../../model/model.js';
import type { Item } from '../../skill.js';
import type { Note, Status } from '../api.js';
import { statusOf } from './status.js';
import { wordingOf } from './wording.js';

export class History {
  readonly notes: Note[] = [];
  readonly items = new Map<string, Item>();
  readonly blockerKinds = new Map<string, BlockerKind>();
  /** By item, the one that the Architect said must come first. */
  readonly prerequisites = new Map<string, string>();
  /** By run. */
  readonly openings = new Map<number, Map<string, Status>>();
  readonly models = new Map<number, ModelInfo>();
  private readonly statuses = new Map<string, Status>();

  constructor(readonly journal: Journal) {
    const past = emptyState();
    for (const entry of journal.entries(0, journal.state.seq)) {
      step(past, entry);
      this.hear(entry, past);
    }
    journal.listen((entry, state) => this.hear(entry, state));
  }

  get state(): State {
    return this.journal.state;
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

  private hear({ seq, at, event }: Entry, state: State): void {
    if (event.type === 'run_started') this.openings.set(event.run, new Map(this.statuses));
    if (event.type === 'abandoned') this.statuses.clear();
    if (event.type === 'blocked') this.blockerKinds.set(event.blocker.key, event.blocker.kind);
    if (event.type === 'advised' && event.prerequisite) this.prerequisites.set(event.item, event.prerequisite);
    if (event.type === 'model_called' && state.run) this.models.set(state.run.id, event.model);

    const moves = state.moved.map(({ item, state: now, blocker }): Note['moves'][number] => {
      const status = now ? statusOf(now, this.blockerKinds.get(blocker ?? '')) : null;
      this.items.set(item.id, item);
      if (status) this.statuses.set(item.id, status);
      else this.statuses.delete(item.id);
      return [item.id, status];
    });
    const text = wordingOf(event, state);
    if (text || moves.length > 0) this.notes.push({ seq, at, type: event.type, text, moves });
  }
}
