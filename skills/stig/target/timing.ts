/** Settles as `work` does, or rejects as soon as `signal` aborts. The work itself goes on. */
export async function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  let abort = (): void => {};
  const aborted = new Promise<never>((_, reject) => {
    abort = () => reject(signal.reason as Error);
  });
  if (signal.aborted) abort();
  signal.addEventListener('abort', abort);
  try {
    return await Promise.race([aborted, work]);
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

/** Like `abortable`, and rejects with `late()` after `seconds`. */
export async function within<T>(work: Promise<T>, seconds: number, late: () => Error, signal: AbortSignal): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_, reject) => {
    // A longer delay overflows, and the timer then fires at once.
    timer = setTimeout(() => reject(late()), Math.min(seconds * 1000, 2 ** 31 - 1));
  });
  try {
    return await abortable(Promise.race([work, overdue]), signal);
  } finally {
    clearTimeout(timer);
  }
}

export async function pause(seconds: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  try {
    await abortable(new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000))), signal);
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
    return abortable(result, signal);
  }
}
