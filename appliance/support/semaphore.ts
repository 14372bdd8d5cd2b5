import { untilAborted } from './abort.js';

/** Lets `capacity` pieces of work go on at a time, in the order in which they came. */
export class Semaphore {
  private most = 1;
  private readonly busy = new Set<object>();
  private readonly waiting = new Map<object, () => void>();

  get capacity(): number {
    return this.most;
  }

  set capacity(most: number) {
    this.most = most;
    this.admit();
  }

  /** The signal ends the wait, and not the work. */
  async use<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const ticket = {};
    const admitted = new Promise<void>((admit) => this.waiting.set(ticket, admit));
    this.admit();
    try {
      await (signal ? untilAborted(admitted, signal) : admitted);
      return await work();
    } finally {
      this.waiting.delete(ticket);
      this.busy.delete(ticket);
      this.admit();
    }
  }

  private admit(): void {
    for (const [ticket, admit] of this.waiting) {
      if (this.busy.size >= this.most) return;
      this.waiting.delete(ticket);
      this.busy.add(ticket);
      admit();
    }
  }
}
