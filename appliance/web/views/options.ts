/** The options that a run has, or would have. */
import type { RunOptions } from '../../journal/events.js';
import { type State, resumable } from '../../journal/state.js';
import { resumedOptions, resumes } from '../../loop/resume.js';
import type { NextRun, OptionsView } from '../api.js';

export function optionsView({ items }: State, options: RunOptions): OptionsView {
  const { only = [], severities = [], until = null, approval = 'none', changeSet } = options;
  return {
    only: only.map((id) => items.get(id)?.item.name ?? id),
    ...{ severities, until, approval, changeSet: changeSet?.id ?? null },
    ...{ noModel: !!options.noModel, noUpstream: !!options.noUpstream, noMemory: !!options.noMemory },
  };
}

/** What a start with these options would do now. */
export function nextRun(state: State, given: RunOptions, now: number): NextRun {
  const { run } = state;
  const unfinished = run && resumable(run) ? run.id : null;
  const goesOn = resumes(run, given);
  return {
    resumes: goesOn ? unfinished : null,
    givesUp: goesOn ? null : unfinished,
    options: optionsView(state, resumedOptions(run, given, now)),
  };
}
