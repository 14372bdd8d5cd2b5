/**
 * What the entry points take and give: `run`, `scan`, `rollback` and `undo`.
 * Each takes the target's lock, throws `Refusal` for what a person must put right, and closes none of its parts.
 * To follow one, use `journal.listen((entry, state) => ...)` and `state.moved`.
 * ./operations.js has what needs only the journal: reopen, approve, reject, lift, retireLesson, requestStop, abandon.
 */
import type { Clock } from '../support/clock.js';
import type { RunOutcome } from '../journal/events.js';
import type { ItemResult } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import type { Memory } from '../memory/memory.js';
import type { Model } from '../model/model.js';
import type { Applied, Obstacle, Origin, Workspace } from '../skill.js';
import type { Limits } from '../limits.js';
import type { Reboots } from './reboots.js';
import type { Script } from './rehearsed.js';

export interface Parts {
  workspace: Workspace;
  journal: Journal;
  memory: Memory;
  /** Not touched until an item needs it. Without one, such items are left open, with an alarm. */
  model?: Model;
  limits: Limits;
  /** What `RunOptions.changeSet` names. */
  script?: Script;
  reboots?: Reboots;
  /** Once it is aborted, the run stops after its present action, since a host of the same roll-out met harm. */
  halted?: AbortSignal;
  /** By default the system's. */
  clock?: Clock;
  random?: () => number;
}

export interface RunResult {
  /** Absent after a dry run. */
  run?: number;
  /** A run that halts does not return: it journals why, and throws. An aborted signal gives `stopped`. */
  outcome: RunOutcome | 'dry_run';
  reason: string;
  items: ItemResult[];
  /** How many of the items are neither FIXED nor SKIPPED. */
  open: number;
  /** From a dry run, in the order of work. */
  plan?: PlannedItem[];
}

/** What would be tried first, or else why nothing would. */
export interface PlannedItem {
  id: string;
  name: string;
  origin?: Origin;
  /** The script or plan; absent where the model has yet to write it. */
  text?: string;
  obstacle?: Obstacle;
}

export interface UndoResult {
  item: string;
  /** What taking it back did. */
  applied: Applied;
  /** Ids of items that had passed only through this fix, and are open again. */
  reopened: string[];
}
