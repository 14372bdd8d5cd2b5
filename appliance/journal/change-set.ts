/** What a rehearsal proved, in the form in which people approve it and `apply` repeats it. */
import type { Appraisal, Change, Effect, Grade, Item, Origin, Subject } from '../skill.js';
import type { ItemResult } from './records.js';

/** Its `versions` begin with those that the rehearsal found. */
export interface Rehearsed extends Appraisal {
  origin: Origin;
  change: Change;
  effects: Effect[];
  /** Its number in the journal where it was proven. Older sets have none. */
  attempt?: number;
  /** Its place among all changes of the set. */
  order: number;
  /** Changes of one wave can be applied together. */
  wave: number;
  /** It took effect only with a restart. */
  reboot: boolean;
  /** It mended what another item's change had broken. */
  repair: boolean;
}

export interface SetEntry {
  item: Item;
  /** The grade of the proof. */
  grade: Grade;
  /** None where it passed through other items' changes. */
  changes: Rehearsed[];
  /** The earlier set that it was proven in, where it was still to be applied when this one was made. */
  from?: { id: number; at: number };
}

export interface ChangeSet {
  /** The number of its rehearsal. */
  id: number;
  at: number;
  subject: Subject;
  entries: SetEntry[];
  /** The items that the rehearsal did not fix. */
  open: ItemResult[];
  /** The items that needed no change on the clone, and the digests of the changes that failed there. */
  passed?: string[];
  failed?: string[];
  /** What the clone's ordinary days tried with all the changes in place, and what they could not. */
  days?: { tried: string[]; untried: string[] };
  /** The names of the earlier set's unapplied changes, where that was rehearsed on another system or content. */
  outdated?: string[];
}

export interface Decision {
  approved: boolean;
  by: string;
  at: number;
  reason: string;
}

export interface DecidedSet extends ChangeSet {
  /** By item, those that cover its present changes. */
  decisions: Map<string, Decision>;
  /** The items that need an approval whatever the config says, because people have been deciding on them. */
  held: Set<string>;
}
