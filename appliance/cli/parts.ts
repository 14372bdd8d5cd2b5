/** Wires a target to the parts that the loop works with. */
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import type { Shelf } from '../fleet/lookout.js';
import { isAlive } from '../loop/heartbeat.js';
import type { EventOf } from '../journal/events.js';
import type { Parts } from '../loop/parts.js';
import { Reboots } from '../loop/reboots.js';
import type { Memory } from '../memory/memory.js';
import { signMissed } from '../fleet/missed.js';
import type { Mode, Opening } from '../skill.js';
import { journalAnswers } from '../standing/answering.js';
import { EXIT, note } from './output.js';
import type { Target } from './target.js';

/** Someone asked for it, so it is no reason for an alarm. */
class Stopped extends Refusal {}

export const memoryFile = ({ state }: Config): string => join(state, 'memory.db');

export async function withMemory<T>(config: Config, work: (memory: Memory) => T | Promise<T>): Promise<T> {
  const { Memory } = await import('../memory/memory.js');
  const memory = new Memory(memoryFile(config));
  try {
    return await work(memory);
  } finally {
    memory.close();
  }
}

/**
 * Everything but the model, which may serve several targets and so belongs to the caller. With `as last`, a target
 * whose latest run was an `apply` is in service.
 */
export function withParts<T>(
  target: Target,
  flags: Opening['flags'],
  work: (parts: Parts) => Promise<T>,
  mode?: Mode | 'as last',
): Promise<T> {
  const { config, settings, name } = target;
  return target.withJournal(async (journal) => {
    const last = journal.state.run?.options.changeSet ? 'in service' : undefined;
    const workspace = await target.openWorkspace(journal.blobs, flags, mode === 'as last' ? last : mode, journal.notes);
    const reboots = mode === 'rehearsal' ? undefined : new Reboots(settings.reboot, name, dirname(config.file));
    const { Memory } = await import('../memory/memory.js');
    let memory: Memory | undefined;
    try {
      return await work({
        ...{ workspace, journal, reboots, limits: settings.limits },
        // A scan, an undo and a rollback never ask for it, and so work when it is damaged.
        get memory() {
          return (memory ??= new Memory(memoryFile(config)));
        },
      });
    } finally {
      memory?.close();
      await workspace.close();
      (await import('../fleet/lookout.js')).fileCard(shelfOf(target), journal);
    }
  });
}

async function journalRefusal(
  target: Target,
  since: number,
  refusal: Omit<EventOf<'run_refused'>, 'type'>,
): Promise<void> {
  // Where another run is at work on this target, the night is not lost.
  if (isAlive(target.home, target.config.alerts.stale_seconds * 1000)) return;
  const isNew = (at = 0): boolean => since <= at && at <= Date.now();
  await target.withJournal((journal) =>
    journal.update(({ run, refused }) =>
      isNew(run?.openedAt) || isNew(refused?.at) ? [] : [{ type: 'run_refused', ...refusal }],
    ),
  );
}

/**
 * Does all that belongs to a run. Whatever stops it before it begins is journalled, where the watchdog finds it.
 * The watchdog does not read a rehearsal's own journal, so any error that ends a rehearsal is journalled here too.
 */
export async function asRun<T>(
  target: Target,
  { dryRun, rehearsal }: { dryRun?: boolean; rehearsal?: true },
  work: () => Promise<T>,
): Promise<T> {
  const since = Date.now();
  try {
    return await work();
  } catch (error) {
    if (!dryRun && !(error instanceof Stopped)) {
      const reason = `${rehearsal ? 'The rehearsal made no change set. ' : ''}${messageOf(error)}`;
      await journalRefusal(target, since, { reason, rehearsal }).catch((worse: unknown) =>
        note(`The refusal of this run could not be journalled: ${messageOf(worse)}`),
      );
    }
    throw error;
  }
}

export function shelfOf({ home, name, config }: Target): Shelf {
  return { home, target: name, answers: config.answers };
}

/**
 * Journals what has happened outside it: edits of the answers, and nights that were missed. It comes before a scan or a
 * run, so that a file which cannot be read shows at once. An undo does not depend on it.
 */
export function catchUp({ config, name, schedule }: Target, { journal }: Parts): void {
  journalAnswers({ file: config.answers, target: name, journal }, 'an edit of the file');
  if (schedule) signMissed(journal, schedule, config.alerts.late_seconds * 1000, Date.now());
}

/** Who is at the command line, for the journal. */
export function operator(): string {
  try {
    return process.env.SUDO_USER ?? userInfo().username;
  } catch {
    return `user ${process.getuid?.()}`;
  }
}

/** Aborts at SIGINT or SIGTERM; a second one ends the process. A terminal that closes does not stop the work. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (name: string): void => {
    if (controller.signal.aborted) process.exit(EXIT.error);
    note(`${name}: stopping. A second signal ends it at once, and the next run cleans up.`);
    controller.abort(new Stopped(`Stopped by ${name}.`, 'Give the command again to go on.'));
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  process.on('SIGHUP', () => undefined);
  return controller.signal;
}
