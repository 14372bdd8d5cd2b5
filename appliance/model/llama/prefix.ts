/** Keeps what the model has read, so that a retry pays only for the part of its prompt that changed. */
import type { LlamaContext, LlamaContextSequence, Token } from 'node-llama-cpp';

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

/** Roles take turns, so each system prompt keeps a sequence of its own while there are enough. */
export class Slots {
  /** The least recently used comes first. */
  private readonly bySystem = new Map<string, LlamaContextSequence>();

  constructor(private readonly context: LlamaContext) {}

  take(system: string): LlamaContextSequence {
    const [oldest = system] = this.bySystem.keys();
    const key = this.bySystem.has(system) || this.context.sequencesLeft > 0 ? system : oldest;
    const sequence = this.bySystem.get(key) ?? this.context.getSequence({ checkpoints: { max: 1, interval: false } });
    this.bySystem.delete(key);
    this.bySystem.set(system, sequence);
    return sequence;
  }
}
