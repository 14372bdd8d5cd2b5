/** Puts the clone back after its ordinary days: by a snapshot, or without one as nearly as can be done. */
import type { Workspace } from '../../../appliance/sdk.js';
import type { Inventory } from '../undo/inventory.js';
import { type ChangeRecord, combine } from '../undo/record.js';
import type { StigRevert } from '../undo/revert.js';
import type { Tracker } from '../undo/tracker.js';

const SNAPSHOT = 'stigwright-ordinary-days';

interface Parts {
  inventory: Inventory;
  tracker: Tracker;
  revert: StigRevert;
  /** Absent where the clone has none. */
  snapshots?: Workspace['checkpoint'];
  /** Removes the clone, and makes another. */
  renew: (signal: AbortSignal) => Promise<void>;
}

export class GoingBack {
  private seen: ChangeRecord[] = [];

  constructor(private readonly parts: Parts) {}

  get isExact(): boolean {
    return this.parts.snapshots !== undefined;
  }

  async mark(signal: AbortSignal): Promise<void> {
    // An outage may have left the last one.
    await this.parts.snapshots?.drop(SNAPSHOT, signal);
    await this.parts.snapshots?.save(SNAPSHOT, signal);
    await this.changesSince(signal);
    this.seen = [];
  }

  async changesSince(signal: AbortSignal): Promise<ChangeRecord> {
    const { inventory } = this.parts;
    this.seen.push(await inventory.lookAtConfiguration(signal), {
      version: 1,
      ...(await inventory.lookAtSystem(signal)),
    });
    return combine(this.seen);
  }

  /** Where no change has been made yet. */
  async toStart(signal: AbortSignal): Promise<void> {
    if (this.isExact) return this.toChanges(signal);
    await this.parts.renew(signal);
    this.parts.tracker.forget();
  }

  async toChanges(signal: AbortSignal): Promise<void> {
    const { snapshots, revert } = this.parts;
    if (!snapshots) return revert.discard(await this.changesSince(signal), signal);
    await revert.restore(SNAPSHOT, signal);
    await snapshots.drop(SNAPSHOT, signal);
  }
}
