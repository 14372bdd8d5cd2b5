/** A change that has failed is not tried again, whoever proposes it and in whatever words. */
import { digestOf } from '../journal/fold/attempts.js';
import type { ItemRecord } from '../journal/state.js';
import type { Change } from '../skill.js';
import type { Context } from './context.js';

/** The refusal of such a change, which the Worker reads. */
export function asRepeat(
  { workspace }: Context,
  { attempts, budget }: ItemRecord,
  change: Change,
): { refused: string; reason: string } | undefined {
  if (budget.tried.has(digestOf(change))) return { refused: 'repeated', reason: 'That very plan has already failed.' };
  const failure = attempts.find(
    ({ digest, failure, applied, change: earlier }) =>
      failure && budget.tried.has(digest) && applied && workspace.queue.repeats?.(change, { change: earlier, applied }),
  )?.failure;
  return failure && { refused: 'repeated', reason: `A change that did the same has already failed: ${failure.reason}` };
}
