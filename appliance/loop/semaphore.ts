/** Lets `capacity` pieces of work go on at a time, in the order in which they came. */
export class Semaphore {
  capacity = 1;
  private busy = 0;
  private readonly waiting: (() => void)[] = [];

  async use<T>(work: () => Promise<T>): Promise<T> {
    await new Promise<void>((admit) => {
      this.waiting.push(admit);
      this.admit();
    });
    try {
      return await work();
    } finally {
      this.busy--;
      this.admit();
    }
  }

  private admit(): void {
    for (; this.busy < this.capacity && this.waiting.length > 0; this.busy++) this.waiting.shift()?.();
  }
}
