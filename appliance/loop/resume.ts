/** What a run keeps of its options when it is resumed. */
import { Refusal } from '../errors.js';
import type { RunOptions } from '../journal/events.js';
import { type Run, resumable } from '../journal/state.js';

/** `run` and `apply` each go on only with their own kind. */
export function resumes(last: Run | undefined, given: RunOptions): last is Run {
  return !given.dryRun && resumable(last) && !last?.options.changeSet === !given.changeSet;
}

/** A person who is applying a change set has not asked for whatever else the night's run would change. */
export function refuseToOvertake(last: Run | undefined, given: RunOptions): void {
  if (!given.scheduled || !resumable(last) || resumes(last, given)) return;
  throw new Refusal(
    'An `apply` is unfinished, and a scheduled run would make changes that are not in its set.',
    'Give `apply` again to finish it, or `run` to give it up.',
  );
}

/**
 * The options that really apply. A resumed run keeps its filter, its withheld rungs and a deadline that is still
 * ahead. A person can replace them, and a new filter comes with its own rungs. The schedule can only end the run
 * sooner. Consent to a reboot, a rewind or what cannot be undone is never kept.
 */
export function resumedOptions(last: Run | undefined, given: RunOptions, now: number): RunOptions {
  if (!resumes(last, given)) return given;
  const kept = last.options;
  const filters = given.only?.length || given.severities?.length;
  const { only, severities } = filters ? given : kept;
  const withholds = given.noModel || given.noUpstream || given.noMemory;
  const { noModel, noUpstream, noMemory } = filters || withholds ? given : kept;
  const ahead = kept.until !== undefined && kept.until > now ? kept.until : undefined;
  const sooner = given.scheduled && ahead !== undefined && ahead < (given.until ?? Infinity);
  return {
    ...given,
    ...{ only, severities, until: sooner ? ahead : (given.until ?? ahead) },
    ...{ noModel, noUpstream, noMemory },
  };
}
