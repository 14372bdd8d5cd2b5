/**
 * Keeps the sequences that are writing in step, so that each pass through the weights gives every one of them a token.
 * Left alone, the library starts a batch before the last sequence has rejoined.
 */
import { untilAborted } from '../../support/abort.js';

export class Pace {
  private members = 0;
  private readonly waiting = new Map<number, { reads: boolean; go: () => void }>();

  /** The others wait for `work` at each step until it ends. */
  async with<T>(work: () => Promise<T>): Promise<T> {
    this.members++;
    try {
      return await work();
    } finally {
      this.members--;
      this.soon();
    }
  }

  /** Resolves when sequence `id` may read a piece of its prompt, or write its next token. */
  async turn(id: number, step: 'read' | 'write', signal: AbortSignal): Promise<void> {
    const turn = new Promise<void>((go) => this.waiting.set(id, { reads: step === 'read', go }));
    this.soon();
    await untilAborted(turn, signal).finally(() => this.waiting.delete(id));
  }

  /** Not at once, because the library is still inside the last batch and would take whoever came first. */
  private soon(): void {
    setImmediate(() => this.release());
  }

  /** llama.cpp joins sequences in one pass only if they come in the order of their ids and are equally long. */
  private release(): void {
    if (this.waiting.size < this.members) return;
    const reader = [...this.waiting].find(([, { reads }]) => reads);
    for (const [id, { go }] of reader ? [reader] : [...this.waiting].sort(([a], [b]) => a - b)) {
      this.waiting.delete(id);
      go();
    }
  }
}
