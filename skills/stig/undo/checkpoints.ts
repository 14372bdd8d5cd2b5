import type { Workspace } from '../../../appliance/sdk.js';
import type { Machine } from '../host/ssh/types.js';
import type { Timer } from './timer/timer.js';
import type { UndoLog } from './undo-log.js';

interface Parts {
  machine?: Machine;
  log: UndoLog;
  timer: Timer;
}

/** Every checkpoint is a mark in the undo log. With a `machine`, one that is not saved in service is a snapshot as well. */
export function checkpointsOf({ machine, log, timer }: Parts): Pick<Workspace, 'checkpoint' | 'marks'> {
  const listMarks = (): Promise<string[]> => Promise.resolve(log.marks());
  const saving = (snapshots?: Machine) => async (name: string, signal: AbortSignal) => {
    await timer.confirm(signal);
    await snapshots?.snapshot(name, signal);
    log.mark(name);
  };
  return {
    marks: { save: saving(), list: listMarks },
    checkpoint: {
      save: saving(machine),
      confirm: (signal) => timer.confirm(signal),
      list: (signal) => machine?.snapshots(signal) ?? listMarks(),
      async drop(name, signal) {
        await machine?.dropSnapshot(name, signal);
        log.drop(name);
      },
      space: machine && ((signal) => machine.space(signal)),
    },
  };
}
