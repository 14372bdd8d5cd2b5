import { type Checkpoint, isMark } from '../../../appliance/sdk.js';
import type { Machine } from '../host/ssh/types.js';
import type { Timer } from './timer/timer.js';
import type { UndoLog } from './undo-log.js';

/** Each is a mark in the undo log. Where there is a `machine` that is not in service, it is a snapshot as well. */
export function checkpointsOf({ machine, log, timer }: { machine?: Machine; log: UndoLog; timer: Timer }): Checkpoint {
  return {
    async save(name, signal) {
      await timer.confirm(signal);
      if (!isMark(name)) await machine?.snapshot(name, signal);
      log.mark(name);
    },
    confirm: (signal) => timer.confirm(signal),
    list: async (signal) =>
      machine ? [...(await machine.snapshots(signal)), ...log.marks().filter(isMark)] : log.marks(),
    async drop(name, signal) {
      await machine?.dropSnapshot(name, signal);
      log.drop(name);
    },
    space: machine && ((signal) => machine.space(signal)),
  };
}
