/** Takes the guest back between arms: by its snapshots, or by a reset where it is the lab's container. */
import { Refusal } from '../appliance/errors.js';
import { sha256 } from '../appliance/support/digest.js';
import { LabContainer, containerOf as nameOfContainer } from '../skills/stig/lab/container/container.js';
import type { Rig } from './rig.js';

export interface Rewind {
  /** Leaves the guest in the state from which every case starts. */
  begin(): Promise<void>;
  toStart(): Promise<void>;
  /** Keeps the present state, if it can. That only saves time: a state that is not kept is made again. */
  keep(name: string): Promise<void>;
  /** False where no such state is kept. */
  restore(name: string): Promise<boolean>;
  /** Drops the kept states whose names begin so. */
  drop(prefix: string): Promise<void>;
  /** Puts the guest back, also after a signal to stop. */
  end(): Promise<void>;
}

const START = /^stigwright-bench-[\da-f]{8}$/;
const NEVER = new AbortController().signal;

/** Snapshots are named for a folder of results, so that only its own benchmark resumes from them. */
export const snapshotFor = (folder: string): string => `stigwright-bench-${sha256(folder).slice(0, 8)}`;

export function bySnapshots(rig: Rig, start: string): Rewind {
  const { checkpoint, revert } = rig.parts.workspace;
  const restore = (name: string, signal = rig.signal): Promise<void> => rig.locked(() => revert.restore(name, signal));
  const keep = (name: string): Promise<void> => rig.locked(() => checkpoint.save(name, rig.signal));
  return {
    async begin() {
      const marked = (await checkpoint.list(rig.signal)).filter((name) => START.test(name));
      if (marked.includes(start)) return restore(start);
      if (marked.length > 0) {
        throw new Refusal(
          `A benchmark with another --out was interrupted, and may have left the guest half hardened. It began at the snapshot ${marked.join()}.`,
          'Resume it with its own --out. Or use `lab reset`; on another guest, restore that snapshot and delete it.',
        );
      }
      await rig.locked(() => rig.connect());
      await keep(start);
    },
    toStart: () => restore(start),
    keep,
    async restore(name) {
      if (!(await checkpoint.list(rig.signal)).includes(name)) return false;
      await restore(name);
      return true;
    },
    async drop(prefix) {
      for (const name of await checkpoint.list(NEVER)) if (name.startsWith(prefix)) await checkpoint.drop(name, NEVER);
    },
    async end() {
      await restore(start, NEVER);
      await checkpoint.drop(start, NEVER);
    },
  };
}

function byReset(rig: Rig, container: LabContainer): Rewind {
  function reset(): Promise<void> {
    rig.parts.guest.disconnect();
    rig.parts.tracker.forget();
    return rig.locked(() => container.reset());
  }
  return {
    begin: reset,
    toStart: reset,
    keep: () => Promise.resolve(),
    restore: () => Promise.resolve(false),
    drop: () => Promise.resolve(),
    end: reset,
  };
}

export function containerOf({ parts: { config } }: Rig): LabContainer | undefined {
  const name = nameOfContainer(config.ssh);
  return name ? LabContainer.find(name) : undefined;
}

export function rewindOf(rig: Rig, out: string): Rewind {
  const container = containerOf(rig);
  return container ? byReset(rig, container) : bySnapshots(rig, snapshotFor(out));
}
