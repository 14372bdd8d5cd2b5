/** Keeps what the model has read, so that a retry pays only for the part of its prompt that changed. */
import type { LlamaContext, LlamaContextSequence, Token } from 'node-llama-cpp';
import { Semaphore } from '../../support/semaphore.js';

/** Whether the state after the first `length` tokens can be had again by dropping the later ones. */
function canRewind(sequence: LlamaContextSequence, length: number): boolean {
  const { isHybrid, isRecurrent, swaSize = 0 } = sequence.model.fileInsights;
  if (isHybrid || isRecurrent) return false;
  // A sliding window forgets old tokens. The library rewinds all the same, and the model then sees half a window.
  return sequence.stateCellsStartIndex <= Math.max(0, length - swaSize);
}

/** Drops all that does not start `tokens`, and returns the tokens that are left to read: at least one. */
export async function rewind(sequence: LlamaContextSequence, tokens: Token[]): Promise<Token[]> {
  const shared = Math.min(sequence.compareContextTokens(tokens).firstDifferentIndex, tokens.length - 1);
  const kept = canRewind(sequence, shared) ? shared : 0;
  await sequence.eraseContextTokenRanges([{ start: kept, end: sequence.nextTokenIndex }]);
  return tokens.slice(kept);
}

export interface Slot {
  id: number;
  sequence: LlamaContextSequence;
  /** The system prompt that it read last. */
  system?: string;
}

/** Lends the context's sequences out, to `atOnce` requests at a time. */
export class Slots {
  /** The least recently used comes first. */
  private readonly idle: Slot[];
  private readonly queue = new Semaphore();

  constructor(context: LlamaContext, atOnce: number) {
    this.queue.capacity = atOnce;
    this.idle = Array.from({ length: context.totalSequences }, (_, id) => ({
      id,
      sequence: context.getSequence({ checkpoints: { max: 1, interval: false } }),
    }));
  }

  /** The signal ends the wait for a sequence. */
  use<T>(system: string, signal: AbortSignal, work: (slot: Slot) => Promise<T>): Promise<T> {
    return this.queue.use(async () => {
      const [slot] = this.idle.splice(this.best(system), 1) as [Slot];
      try {
        return await work(slot);
      } finally {
        this.idle.push({ ...slot, system });
      }
    }, signal);
  }

  /** Only neighbours share a pass through the weights. One at a time, each role keeps a sequence of its own. */
  private best(system: string): number {
    const ids = this.idle.map(({ id }) => id);
    if (this.queue.capacity > 1) return ids.indexOf(Math.min(...ids));
    const own = this.idle.findIndex((slot) => slot.system === system);
    return own < 0 ? 0 : own;
  }
}
