/** Whether people or programs are using the server, and so whether a snapshot's restore would cost them anything. */
import { posix } from 'node:path';
import { Outage, Refusal, count } from '../../../appliance/sdk.js';
import type { UndoLog } from '../undo/undo-log.js';
import { linesOf, script } from '../host/ssh/scripts.js';
import type { Guest, Machine } from '../host/ssh/types.js';
import type { Timer } from '../undo/timer/timer.js';

const USE = script(import.meta.url, 'use.sh');
const WRITTEN = script(import.meta.url, 'written.sh');
const MOST_FILES = 500;
const SEARCH_SECONDS = 300;

/** `ours` are the files that our own changes wrote. A search that does not end is a sign too. */
export async function signsOfUse(
  guest: Guest,
  user: string,
  seconds: number,
  ours: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const signs = linesOf((await guest.run({ script: USE, args: [user], seconds: 120 }, signal)).stdout);
  if (signs.length > 0) return signs;
  const args = [Math.ceil(seconds), MOST_FILES].map(String);
  const { code, stdout } = await guest.run({ script: WRITTEN, args, seconds: SEARCH_SECONDS }, signal);
  const written = stdout.toString().split('\0').filter(Boolean);
  const known = new Set(ours.flatMap((path) => [path, posix.dirname(path)]));
  const data = written.findLast((path) => !known.has(path));
  if (data) return [`${data} was written in the last ${count(Math.ceil(seconds / 60), 'minute')}`];
  return code === 0 && written.length < MOST_FILES ? [] : ['Its disks could not be searched in full for new data'];
}

interface Parts {
  guest: Guest;
  machine?: Machine;
  log: UndoLog;
  timer: Timer;
  config: { ssh: { user: string } };
}

/** Where a change has cut us off or stopped the server, this waits until the timer has healed it. */
export async function lookForUse(
  { guest, machine, log, timer, config }: Parts,
  seconds: number,
  signal: AbortSignal,
): Promise<string[]> {
  const began = performance.now();
  const look = (): Promise<string[]> =>
    signsOfUse(guest, config.ssh.user, seconds + (performance.now() - began) / 1000, log.paths(), signal);
  try {
    return await look();
  } catch (error) {
    if (!log.armed || signal.aborted || !(error instanceof Outage || error instanceof Refusal)) throw error;
    await machine?.ensureRunning(signal);
    await timer.waitOut(signal);
    return look();
  }
}
