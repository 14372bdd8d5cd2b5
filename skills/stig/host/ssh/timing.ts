import { untilAborted } from '../../../../appliance/sdk.js';

/** Like `untilAborted`, and rejects with `late()` after `seconds`. */
export async function within<T>(work: Promise<T>, seconds: number, late: () => Error, signal: AbortSignal): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_, reject) => {
    // A longer delay overflows, and the timer then fires at once.
    timer = setTimeout(() => reject(late()), Math.min(seconds * 1000, 2 ** 31 - 1));
  });
  try {
    return await untilAborted(Promise.race([work, overdue]), signal);
  } finally {
    clearTimeout(timer);
  }
}

export async function pause(seconds: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  try {
    await untilAborted(new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs jobs one at a time, in order. A job that is aborted while it waits never starts. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  add<T>(job: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const result = this.last.then(() => {
      signal.throwIfAborted();
      return job();
    });
    // The caller gets the failure; the next job only needs its turn.
    this.last = Promise.allSettled([result]);
    return untilAborted(result, signal);
  }
}
