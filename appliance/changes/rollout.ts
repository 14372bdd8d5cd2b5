/** Several hosts: canaries first and one by one, then a few at a time, and none after the first harm. */
import type { Event } from '../journal/events.js';
import { type State, failing } from '../journal/state.js';
import { describeChecks } from '../loop/blockers.js';

export interface Pace {
  canaries: number;
  atATime: number;
}

/** What an event says of harm to its target, whether or not that was then mended. */
export function harmIn(event: Event, { open }: State): string | undefined {
  if (event.type === 'outage' && event.attempts.length > 0) return `It was lost during a change: ${event.message}`;
  if (event.type === 'trouble_found') return describeChecks(event.checks) || `It broke ${event.diagnostics}`;
  if (event.type === 'failed' && event.triage === 'health_failure') return event.reason;
  if (event.type === 'blocked' && event.blocker.alarm) return event.blocker.reason;
  if (event.type === 'applied' && event.applied.status === 'stopped') return 'A change hung, or flooded its output';
  // After a restart a service may only be slow, and the proof says whether it stayed down.
  const sick = event.type === 'checked' && open?.work !== 'proof' ? failing(event.checks) : [];
  return describeChecks(sick) || undefined;
}

/** Returns the hosts that were not begun. `work` calls `halt` at any harm, and `halted` tells it of another host's. */
export async function rollOut<Host>(
  hosts: Host[],
  { canaries, atATime }: Pace,
  work: (host: Host, halt: () => void, halted: AbortSignal) => Promise<void>,
): Promise<Host[]> {
  const halt = new AbortController();
  const waiting = [...hosts];
  const worker = async (most: number): Promise<void> => {
    for (let done = 0; done < most && waiting.length > 0 && !halt.signal.aborted; done++) {
      await work(waiting.shift() as Host, () => halt.abort(), halt.signal);
    }
  };
  await worker(canaries);
  await Promise.all(Array.from({ length: Math.min(atATime, waiting.length) }, () => worker(Infinity)));
  return waiting;
}
