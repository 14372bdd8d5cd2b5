/** One run as every report tells it, from the journal alone. */
import { someOf } from '../support/words.js';
import { Refusal } from '../errors.js';
import { type Entry, NOTHING_LEFT, type RunOutcome } from '../journal/events.js';
import { fold } from '../journal/fold.js';
import { newRun } from '../journal/fold/runs.js';
import { type Run, type State, type Survey, isOpen, runOf } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import type { RunSummary } from '../journal/summary.js';
import type { ModelInfo } from '../model/model.js';
import { type Grade, SEVERITIES } from '../skill.js';
import type { Answer } from '../journal/answer.js';
import { type Graded, gradedBy } from '../standing/grades.js';
import { type TargetStanding, standingOf } from '../standing/standing.js';
import { count } from '../support/text.js';

export interface Standing extends Graded {
  before?: Grade;
}

export interface RunRecord {
  /** Before the first run, the latest scan stands in for one, with the id 0. */
  run: Run;
  /** Whether it tells of the target as it is now, which the latest run's report does. */
  present: boolean;
  /** Of a run on a clone: the alert which says so. */
  rehearsal?: string;
  /** The last full scan that it takes in. */
  survey?: Survey;
  target: TargetStanding;
  /** Of an earlier run, as that left it, with any `undo` or `rollback` that came before the next. */
  state: State;
  /** The entries that led there from the run's start. */
  entries: Entry[];
  standings: Standing[];
  models: ModelInfo[];
  /** Why a reader must not take this for the finished and present state of the target. */
  alerts: string[];
  /** The digests of the scans that `prune` has deleted. */
  deleted: Set<string>;
  /** Of the whole journal, when the report was made. */
  chain: { entries: number; head: string };
}

export interface Rehearsal {
  target: string;
  number: number;
}

const MOST_NAMED = 5;

const ENDINGS: Record<RunOutcome | 'none', string | undefined> = {
  complete: undefined,
  rolled_back: undefined,
  none: 'it is still going on, or was cut off',
  deadline: 'it ran out of time',
  gated: 'it stopped making changes, since too much had gone wrong',
  stopped: 'it was stopped',
  halted: 'it halted',
  abandoned: 'it was abandoned',
};

function chooseRun(journal: Journal, id: number | undefined): RunSummary {
  const latest = journal.state.run?.id;
  if (!latest) throw new Refusal(`There is no run ${id}.`, 'Leave --run out, for a report of the latest scan.');
  const [run] = journal.runs(id ?? latest, id ?? latest);
  if (!run) throw new Refusal(`There is no run ${id}.`, `Give --run a number from 1 to ${latest}.`);
  return run;
}

/** What a later night can say about this run. */
const SEQUELS = ['run_started', 'abandoned', 'rolled_back', 'withdrawn', 'scans_deleted'];

/** All up to the next run. Of those after it, the sequels and the newest survey. */
function entriesSince(journal: Journal, { firstSeq }: RunSummary, through: number): Entry[] {
  const since: Entry[] = [];
  let later = false;
  let newest: Entry | undefined;
  for (const entry of journal.entries(through)) {
    if (entry.seq <= firstSeq) continue;
    later ||= entry.event.type === 'run_started';
    if (!later || SEQUELS.includes(entry.event.type)) since.push(entry);
    else if (entry.event.type === 'surveyed') newest = entry;
  }
  return newest ? [...since, newest] : since;
}

/** The last entry that belongs in the run's report. A reset forgets the items, so the report stops short of it. */
function lastEntry(run: RunSummary, since: Entry[]): number {
  const next = since.find(({ event }) => event.type === 'run_started' || event.type === 'abandoned')?.seq ?? Infinity;
  const takenBack = since
    .filter(
      ({ seq, event }) => seq < next && (event.type === 'rolled_back' || (event.type === 'withdrawn' && event.by)),
    )
    // The entry after says who has the item now, or that the target was restored.
    .map(({ seq }) => seq + 1);
  return Math.min(Math.max(run.lastSeq, ...takenBack), next - 1);
}

function standingsOf(state: State, survey: Survey | undefined): Standing[] {
  const found = new Map(runOf(state).before?.grading.grades.map((grade) => [grade.item, grade]));
  return gradedBy(survey, state).map((graded) => ({ ...graded, before: found.get(graded.after.item) }));
}

function scanAlert(survey: Survey | undefined, entries: Entry[], { open }: State): string | undefined {
  if (!survey) return 'NO SCAN: this run did not get as far as a full scan, so it has no results.';
  const last = entries.findLastIndex(({ event }) => event.type === 'surveyed');
  const changed = entries
    .slice(last)
    .some(({ event }) => ['committed', 'withdrawn', 'rewound', 'rolled_back', 'trouble_found'].includes(event.type));
  const midChange = open !== undefined && open.work !== 'proof';
  if (!changed && !midChange) return undefined;
  return `NO FINAL SCAN: no sound full scan followed the last change to the target. The results are those of ${new Date(survey.at).toISOString()}, with the failures that were found since.`;
}

function otherContentAlert({ id, subject, after }: Run, survey: Survey | undefined): string | undefined {
  if (!survey || !after || survey.subject.oneOff === subject.oneOff || survey.at > after.at) return undefined;
  return `OTHER CONTENT: run ${id} worked on other content than the target is held to. The results are those of the scan of ${new Date(survey.at).toISOString()}, with the failures that were found since. A new scan would count its fixes.`;
}

function aftermath(run: Run, since: Entry[], state: State): (string | undefined)[] {
  const events = since.map(({ event }) => event);
  const rollback = events.filter((event) => event.type === 'rolled_back').find((event) => event.run <= run.id);
  const undone = events
    .flatMap((event) => (event.type === 'withdrawn' && event.by ? event.attempts : []))
    .flatMap((id) => state.items.get(state.attempts.get(id)?.item ?? '')?.item.name ?? []);
  const later = events.filter(({ type }) => type === 'run_started').length;
  return [
    rollback &&
      `ROLLED BACK: ${rollback.by} restored the target to how it was before run ${rollback.run}. That run's fixes are no longer on it.`,
    undone.length > 0 ? `UNDONE: an operator has taken back the fix for ${undone.join(', ')}.` : undefined,
    events.some(({ type }) => type === 'abandoned') ? 'RESET: the target was reset after this run began.' : undefined,
    later > 0 ? `SUPERSEDED: the journal holds ${count(later, 'later run')}.` : undefined,
  ];
}

function driftAlert({ after }: Run, since: Entry[]): string | undefined {
  const newest = since.findLast(({ event }) => event.type === 'surveyed');
  if (!after || newest?.event.type !== 'surveyed' || newest.at < after.at) return undefined;
  const passed = new Set(after.grading.grades.flatMap(({ item, verdict }) => (verdict === 'pass' ? item : [])));
  const { grades, items } = newest.event.grading;
  const lost = new Set(grades.flatMap((grade) => (isOpen(grade) && passed.has(grade.item) ? grade.item : [])));
  const names = SEVERITIES.flatMap((level) =>
    items.flatMap(({ id, name, severity }) => (severity === level && lost.has(id) ? name : [])),
  );
  return lost.size > 0
    ? `DRIFTED: the newest scan of the target finds ${lost.size} open that passed after this run: ${someOf(names, MOST_NAMED)}.`
    : undefined;
}

export function rehearsalAlert({ target, number }: Rehearsal): string {
  return `REHEARSAL: these are the results of rehearsal ${number} on a clone of ${target}. They do not tell how the server itself stands, which the rehearsal did not change.`;
}

function prunedAlert({ before, after }: Run, deleted: Set<string>): string | undefined {
  const digests = [before, after].flatMap((survey) => Object.values(survey?.grading.artifacts ?? {}));
  if (!digests.some((digest) => deleted.has(digest))) return undefined;
  return "PRUNED: the grader's own output of this run has been deleted. The journal still holds every verdict.";
}

function modelsIn(entries: Entry[]): ModelInfo[] {
  const used = entries.flatMap(({ event }) => (event.type === 'model_called' ? event.model : []));
  return [...new Map(used.map((model) => [`${model.name} ${model.digest} ${model.device}`, model])).values()];
}

/** The latest scan of a target that has had no run, as a run that found this and changed nothing. */
function baselineRecord(journal: Journal, answers: Answer[], rehearsed?: Rehearsal): RunRecord {
  const chain = { entries: journal.state.seq, head: journal.head };
  const all = [...journal.entries(chain.entries)];
  const state = fold(all);
  const { survey } = state;
  const scan = all.findLast(({ at, event }) => event.type === 'surveyed' && at === survey?.at);
  if (!survey || !scan)
    throw new Refusal('There has been no scan and no run to report on.', 'Begin with `stigwright scan`.');
  const run: Run = {
    ...newRun({ run: 0, options: {}, limits: {}, subject: survey.subject }, scan),
    ...{ before: survey, after: survey, endedAt: survey.at, outcome: 'complete' },
  };
  const deleted = new Set(all.flatMap(({ event }) => (event.type === 'scans_deleted' ? event.digests : [])));
  const rehearsal = rehearsed && rehearsalAlert(rehearsed);
  return {
    ...{ run, present: true, rehearsal, survey, state, entries: [scan], models: [], deleted, chain },
    target: standingOf(state, answers, Date.now()),
    standings: standingsOf({ ...state, run }, survey),
    alerts: [rehearsal, prunedAlert(run, deleted)].filter((alert) => alert !== undefined),
  };
}

/** By default of the latest run. `answers` are today's; an earlier run keeps those that it had. */
export function recordOfRun(journal: Journal, id?: number, answers: Answer[] = [], rehearsed?: Rehearsal): RunRecord {
  if (!journal.state.run && id === undefined) return baselineRecord(journal, answers, rehearsed);
  const chain = { entries: journal.state.seq, head: journal.head };
  const ended = chooseRun(journal, id);
  const since = entriesSince(journal, ended, chain.entries);
  const present = ended.id === journal.state.run?.id && !since.some(({ event }) => event.type === 'abandoned');
  const through = present ? chain.entries : lastEntry(ended, since);
  const state = fold(journal.entries(through));
  const [outcome, reason, endedAt] = [
    ended.outcome ?? undefined,
    ended.reason ?? undefined,
    ended.endedAt ?? undefined,
  ];
  const deleted = new Set(since.flatMap(({ event }) => (event.type === 'scans_deleted' ? event.digests : [])));
  const run = { ...runOf(state), outcome, reason, endedAt };
  const entries = since.filter(({ seq }) => seq <= through);
  const survey = run.after && (present ? state.survey : run.after);
  const standings = standingsOf(state, survey);
  const target = standingOf({ ...state, survey }, present ? answers : state.answers, present ? Date.now() : state.at);
  const ending = outcome === 'complete' && reason !== NOTHING_LEFT ? 'it was cut short' : ENDINGS[outcome ?? 'none'];
  const rehearsal = rehearsed && rehearsalAlert(rehearsed);
  const alerts = [
    rehearsal,
    ending && `UNFINISHED: run ${run.id} did not finish its work: ${ending}. ${reason ?? ''}`.trim(),
    ...aftermath(run, since, state),
    otherContentAlert(run, survey) ?? scanAlert(survey, entries, state),
    driftAlert(run, since),
    prunedAlert(run, deleted),
  ].filter((alert) => alert !== undefined);
  const models = modelsIn(entries);
  return { run, present, rehearsal, survey, target, state, entries, standings, models, alerts, deleted, chain };
}
