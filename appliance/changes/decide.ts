/** A change board's word on the latest change set. */
import { Refusal } from '../errors.js';
import type { DecidedSet, SetEntry } from '../journal/change-set.js';
import type { Event, EventOf } from '../journal/events.js';
import { isApplied } from '../journal/fold/change-sets.js';
import type { State } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import { awaitsApply, rejectedChange, waitsOnSet } from '../loop/blockers.js';
import { nearest } from '../support/text.js';

export function setOf({ changeSet }: State, target: string): DecidedSet {
  if (changeSet) return changeSet;
  throw new Refusal(
    `The target "${target}" has no change set.`,
    '`rehearse` makes one, which is read without --rehearsal. `apply --from TARGET` uses that of another target.',
  );
}

/** The entries with these names, in any letter case. Refuses a name that means none. */
export function entriesNamed(set: DecidedSet, names: string[]): SetEntry[] {
  const namesOf = ({ item }: SetEntry): string[] => [item.id, item.name, ...item.aliases];
  const found = names.flatMap((name) => {
    const wanted = name.trim().toLowerCase();
    const named = set.entries.filter((entry) => namesOf(entry).some((known) => known.toLowerCase() === wanted));
    if (named.length > 0) return named;
    const near = nearest(name, set.entries.flatMap(namesOf));
    throw new Refusal(
      `Change set ${set.id} has nothing called "${name}".`,
      near ? `Did you mean ${near}?` : '`changes` lists what it has.',
    );
  });
  return [...new Set(found)];
}

export interface Ruling {
  /** Null withdraws the decision, after which the entry waits for another. */
  approved: boolean | null;
  /** Without it, every entry that nobody has decided on; for a withdrawal, every approved one. */
  names?: string[];
  /** The set that the person has read. Another is refused. */
  set?: number;
  reason?: string;
}

type Word = Pick<EventOf<'set_decided'>, 'approved' | 'by' | 'reason'>;

/** With the decision, what each rule now waits for, since `blockers` and the reports say that. */
function eventsOf(state: State, set: DecidedSet, entries: SetEntry[], word: Word): Event[] {
  const items = entries.map(({ item }) => item.id);
  const waits = items.flatMap((id): Event[] => {
    const record = state.items.get(id);
    if (!record || !(waitsOnSet(record) || (word.approved === false && record.state === 'QUEUED'))) return [];
    const blocker =
      word.approved === false ? rejectedChange(record, word) : awaitsApply(record, word.approved === true);
    return [{ type: 'blocked', blocker, items: [id] }];
  });
  return [{ type: 'set_decided', set: set.id, items, ...word }, ...waits];
}

/** Holds every change of the set that `apply` might make. */
export function holdAll(state: State, by: string, reason: string): Event[] {
  const { changeSet: set } = state;
  const open = set?.entries.filter(
    (entry) =>
      entry.changes.length > 0 && set.decisions.get(entry.item.id)?.approved !== false && !isApplied(state, entry, set),
  );
  return set && open?.length ? eventsOf(state, set, open, { approved: null, by, reason }) : [];
}

export function decideOn(journal: Journal, target: string, ruling: Ruling, by: string): SetEntry[] {
  const { approved, names, reason = '' } = ruling;
  let entries: SetEntry[] = [];
  journal.update((state) => {
    const set = setOf(state, target);
    if ((ruling.set ?? set.id) !== set.id) {
      throw new Refusal(`The latest change set is ${set.id}, not ${ruling.set}.`, 'Read the latest one first.');
    }
    const isMeant = (entry: SetEntry): boolean => {
      const decision = set.decisions.get(entry.item.id);
      return !isApplied(state, entry, set) && (approved === null ? decision?.approved === true : !decision);
    };
    entries = names ? entriesNamed(set, names) : set.entries.filter(isMeant);
    const undecided = approved === null && entries.find(({ item }) => !set.decisions.has(item.id));
    if (undecided)
      throw new Refusal(`Nobody has decided on ${undecided.item.name}.`, '`changes reject` keeps it back.');
    const passive = names && entries.find(({ changes }) => changes.length === 0);
    if (passive) {
      throw new Refusal(
        `${passive.item.name} has no change of its own.`,
        "It passes through other entries' changes: decide on those.",
      );
    }
    entries = entries.filter(({ changes }) => changes.length > 0);
    return eventsOf(state, set, entries, { approved, by, reason });
  });
  return entries;
}
