import { setTimeout } from 'node:timers/promises';

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Stays the same unless someone sets the clock. */
  offset?(): number;
  /** Rejects when the signal aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  offset: () => Date.now() - performance.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
};

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** In UTC. */
export const dayOf = (at: number): string => new Date(at).toISOString().slice(0, 10);
