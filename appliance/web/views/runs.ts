import { summarise } from '../../journal/summary.js';
import { tallyOf } from '../../journal/views.js';
import { gradedBy } from '../../standing/grades.js';
import type { RunView } from '../api.js';
import type { History } from './history.js';
import { itemsOf } from './items.js';
import { optionsView } from './options.js';
import { alarmsOf, budgetsOf, gatesOf, modelUseOf } from './safeguards.js';
import { notesOf, progressOf } from './timeline.js';

const ACTIVITY_LINES = 30;

function runView(target: string, history: History): RunView {
  const { state, run } = history;
  const items = itemsOf(history);
  const notes = notesOf(history);
  const unjudged = new Set(
    run.before?.grading.grades.flatMap(({ item, verdict }) => (verdict === 'not_applicable' ? item : [])),
  );
  const worded = notes.slice(-10 * ACTIVITY_LINES).filter((note) => note.text);
  return {
    target,
    ...summarise(state, run),
    options: optionsView(state, run.options),
    seq: state.seq,
    lateFindings: items.filter(({ id }) => unjudged.has(id)).length,
    now:
      run === state.run && run.outcome && state.survey
        ? tallyOf(gradedBy(state.survey, state).map(({ after }) => after))
        : null,
    stopRequestedBy: run.stopRequestedBy ?? null,
    progress: progressOf(history, items, notes),
    gates: gatesOf(state, run),
    alarms: run === state.run ? alarmsOf(state) : [],
    budgets: budgetsOf(run, state.at),
    model: modelUseOf(run, history.model),
    spent: run.spent,
    warnings: [...run.warnings.values()],
    activity: worded.slice(-ACTIVITY_LINES).map(({ seq, at, type, text }) => ({ seq, at, type, text })),
    items,
    partial: false,
  };
}

/** The latest run's view, worked out once however many watch it, and handed out as what has changed. */
export class LiveView {
  private view?: RunView;
  private versions = new Map<string, { json: string; seq: number }>();
  /** A watcher from before this entry may hold items that are gone, so it gets them all anew. */
  private wholeAt = 0;

  constructor(private readonly target: string) {}

  of(history: History, since = 0): RunView {
    const { state, run } = history;
    if (run !== state.run) return runView(this.target, history);
    const view = this.view?.seq === state.seq ? this.view : this.rebuild(history);
    if (since < this.wholeAt || since > view.seq) return view;
    const items = view.items.filter(({ id }) => (this.versions.get(id)?.seq ?? Infinity) > since);
    return { ...view, items, partial: true };
  }

  private rebuild(history: History): RunView {
    const view = runView(this.target, history);
    const versions: typeof this.versions = new Map();
    for (const item of view.items) {
      const [known, json] = [this.versions.get(item.id), JSON.stringify(item)];
      versions.set(item.id, known?.json === json ? known : { json, seq: view.seq });
    }
    if (this.view?.id !== view.id || [...this.versions.keys()].some((id) => !versions.has(id))) this.wholeAt = view.seq;
    this.versions = versions;
    return (this.view = view);
  }
}
