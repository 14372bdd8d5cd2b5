import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Clock } from '../support/clock.js';
import { rewrite } from '../support/rewrite.js';

const heartbeatSchema = z.object({ version: z.literal(1), at: z.number(), pid: z.int(), everyMs: z.number() });

export type Heartbeat = z.infer<typeof heartbeatSchema>;

const fileIn = (folder: string): string => join(folder, 'heartbeat.json');

/** Beats in a journal's folder, on a timer, until the returned function is called. */
export function startHeartbeat(folder: string, everyMs: number, clock: Clock): () => void {
  const beat = (): void => {
    const heartbeat: Heartbeat = { version: 1, at: clock.now(), pid: process.pid, everyMs };
    try {
      rewrite(fileIn(folder), Buffer.from(JSON.stringify(heartbeat)));
    } catch {
      // A beat that cannot be written goes stale, which is just what the watchdog alarms on.
    }
  };
  beat();
  const timer = setInterval(beat, everyMs).unref();
  return () => {
    clearInterval(timer);
    rmSync(fileIn(folder), { force: true });
  };
}

/** Nothing where no run is going on. A run that was killed or suspended leaves its last beat. */
export function readHeartbeat(folder: string): Heartbeat | undefined {
  try {
    return heartbeatSchema.parse(JSON.parse(readFileSync(fileIn(folder), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Whether a run's process is there, and has beaten lately. */
export function isAlive(folder: string, staleMs: number): boolean {
  const beat = readHeartbeat(folder);
  if (!beat || Math.abs(Date.now() - beat.at) > Math.max(staleMs, 2 * beat.everyMs)) return false;
  try {
    return process.kill(beat.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
