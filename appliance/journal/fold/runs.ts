import { isDeepStrictEqual } from 'node:util';
import type { Grading, Subject } from '../../skill.js';
import { HOUR } from '../../support/clock.js';
import { type EventOf, MISSED, type RunOutcome } from '../events.js';
import { emptyState, recordOf, resumable, runOf } from '../state.js';
import type { Run, State } from '../state.js';
import { resultsOf } from '../views.js';
import { openAttempts, openProof, returnTo } from './attempts.js';
import { unblocked } from './blockers.js';
import { admit, endRound, move, noteDrift, observe, release, requeue, rescope } from './items.js';

export function newRun(
  { run: id, options, subject, limits }: Omit<EventOf<'run_started'>, 'type'>,
  { seq, at }: { seq: number; at: number },
): Run {
  return {
    id,
    options,
    subject,
    limits,
    startedBy: options.by,
    startedAt: at,
    openedAt: at,
    firstSeq: seq,
    lastSeq: seq,
    needsSurvey: true,
    proofs: [],
    rewinds: [],
    warnings: new Map(),
    spent: {},
    tokens: { prompt: 0, completion: 0, calls: 0, promptMs: 0, completionMs: 0 },
    completions: { good: 0, bad: 0 },
    signs: { good: 0, bad: 0, open: new Set() },
  };
}

export function runStarted(state: State, event: EventOf<'run_started'>): void {
  const id = event.run;
  // It has stood through one run, so that it was there to be read in the morning.
  if ((state.blockers.get(MISSED)?.run ?? id) < id - 1) state.blockers.delete(MISSED);
  state.run = newRun(event, state);
  state.runs.push(state.run);
  opened(state, state.run);
}

export function runResumed(state: State, { options, subject, limits, stale }: EventOf<'run_resumed'>): void {
  const run = runOf(state);
  run.needsSurvey ||= stale || JSON.stringify(subject) !== JSON.stringify(run.subject);
  Object.assign(run, { options, subject, limits, openedAt: state.at });
  run.endedAt = run.outcome = run.reason = run.results = run.stopRequestedBy = undefined;
  opened(state, run);
}

/** The options and the operator's fixes may differ from last time, so each item's next rung is chosen anew. */
function opened(state: State, run: Run): void {
  state.refused = undefined;
  state.untidy = true;
  state.needsProof ||= state.ledger.size > 0;
  for (const blocker of [...state.blockers.values()]) {
    // Its time may have been set by a clock that was wrong.
    if (blocker.kind === 'breaker') blocker.until = Math.min(blocker.until ?? 0, state.at + HOUR);
    if (blocker.kind === 'deferred') unblocked(state, blocker.key, 'A run has begun');
    else if (blocker.scope === 'run') {
      for (const item of [...blocker.items]) requeue(state, recordOf(state, item), 'A run has begun');
    }
  }
  for (const record of state.items.values()) {
    const { candidate } = record;
    const { noModel, approval = 'none', changeSet } = run.options;
    const drafted = candidate?.origin === 'model' && !noModel && approval === 'none';
    const stands = !changeSet && (drafted || candidate?.approvedBy);
    record.needsModel = false;
    if (!stands && !candidate?.replay && !record.blocker) {
      release(state, candidate, 'The run was interrupted');
    }
  }
  rescope(state, state.items.values());
}

export function runEnded(state: State, outcome: RunOutcome, reason: string): void {
  const run = runOf(state);
  Object.assign(run, { endedAt: state.at, lastSeq: state.seq, outcome, reason, results: resultsOf(state) });
  if (!resumable(run)) state.cursor = undefined;
  // A run that kept no change needs no checkpoint.
  if (!resumable(run) && !state.open && state.ledger.size === 0 && run.baseline && state.rollback?.run !== run.id) {
    state.head = state.proven = undefined;
    state.untidy = true;
  }
}

/** Most nights find what the last one did, and then need no copy of it. */
function sharing(grading: Grading, last: Grading | undefined): Grading {
  const shared = <T>(now: T, before: T | undefined): T => (before && isDeepStrictEqual(now, before) ? before : now);
  return { ...grading, items: shared(grading.items, last?.items), grades: shared(grading.grades, last?.grades) };
}

/** False for a survey with other content, such as by `--profile`, on a target that already has a standing. */
export function givesStanding({ survey }: State, { oneOff }: Subject): boolean {
  return oneOff === undefined || !survey || survey.subject.oneOff === oneOff;
}

export function surveyed(state: State, { purpose, subject, ...event }: EventOf<'surveyed'>): void {
  const grading = sharing(event.grading, state.survey?.grading);
  const survey = { at: state.at, grading, subject };
  const proof = openProof(state);
  if (givesStanding(state, subject)) Object.assign(state, { survey, changedSinceSurvey: false });
  if (purpose !== 'scan') runOf(state).after = survey;
  if (purpose === 'proof' && proof) return void (proof.survey = survey);
  if (purpose === 'opening') {
    runOf(state).before ??= survey;
    runOf(state).needsSurvey = false;
  }
  const listed = new Set(grading.items.map((item) => item.id));
  for (const [record, grade] of admit(state, grading)) {
    noteDrift(state, record, grade);
    observe(state, record, grade, 'survey');
  }
  const gone = [...state.items.values()].filter((r) => !listed.has(r.item.id) && r.state !== 'AWAITING_PROOF');
  for (const record of gone) {
    record.listed = false;
    release(state, record.candidate, 'The item is no longer listed');
    if (record.state !== 'FIXED') move(state, record, undefined, 'It is no longer listed');
  }
  rescope(state, gone);
}

/** What was proposed while the target could be rewound may need a person's consent now. */
export function foundInService(state: State, { boot }: EventOf<'found_in_service'>): void {
  const run = runOf(state);
  run.options = { ...run.options, inService: true };
  if (state.ledger.size > 0) state.changedInBoot ??= boot;
  for (const { candidate, blocker, state: now } of state.items.values()) {
    if (!blocker && now !== 'ACTIVE' && !candidate?.replay && !candidate?.approvedBy)
      release(state, candidate, 'The target was found to be in service');
  }
}

export function stepped(state: State, { step, item }: EventOf<'stepped'>): void {
  const items = item === undefined ? (state.open?.attempts.map((attempt) => attempt.item) ?? []) : [item];
  state.cursor = { step, items, since: state.at };
}

export function spent(state: State, { phase, ms }: EventOf<'spent'>): void {
  if (phase === 'survey') state.surveyMs = ms;
  if (state.run && !state.run.outcome) state.run.spent[phase] = (state.run.spent[phase] ?? 0) + ms;
  if (phase === 'model') return;
  const members = openAttempts(state);
  for (const { item } of members) recordOf(state, item).budget.ms += ms / members.length;
}

export function modelCalled(state: State, call: EventOf<'model_called'>): void {
  const record = recordOf(state, call.item);
  const { tokens } = runOf(state);
  const { promptTokens, completionTokens, promptMs, completionMs } = call.completion;
  record.calls.push(call);
  record.budget.tokens += promptTokens + completionTokens;
  record.budget.ms += promptMs + completionMs;
  tokens.calls++;
  tokens.prompt += promptTokens;
  tokens.completion += completionTokens;
  tokens.promptMs += promptMs;
  tokens.completionMs += completionMs;
}

export function planRefused(state: State, event: EventOf<'plan_refused'>): void {
  const record = recordOf(state, event.item);
  record.refusals.push(event);
  record.budget.refusal = event;
  if (event.refused !== 'degraded') record.budget.drafts++;
  if (event.refused === 'banned') record.budget.ban = event.reason;
  if (!event.last) return;
  endRound(record, Infinity);
  if (record.state === 'QUEUED') requeue(state, record, `No plan got past review: ${event.reason}`);
}

export function rolledBack(state: State, { run, by }: EventOf<'rolled_back'>): void {
  const point = [state.run?.baseline, state.rollback, state.rolledBackTo].find((one) => one?.run === run);
  if (!point) throw new Error('The journal rolls back to no checkpoint');
  const fixes = [...state.items.values()].flatMap((record) => record.fix ?? []);
  returnTo(state, point, `Rolled back by ${by}`);
  for (const fix of fixes) {
    if (recordOf(state, fix.item).fix !== fix) Object.assign(fix, { outcome: 'undone', reverted: 'checkpoint' });
  }
  state.rolledBackTo = point;
  state.proven = state.rollback = undefined;
  state.needsProof = false;
  if (resumable(state.run)) runEnded(state, 'rolled_back', `Rolled back by ${by}`);
  else if (state.run) state.run.deferred = undefined;
}

/** The target is a different one now, so only the history stays. */
export function abandoned(state: State, { by, reason }: EventOf<'abandoned'>): void {
  if (resumable(state.run)) runEnded(state, 'abandoned', `${reason} (${by})`);
  const { journal, seq, at, runs, attempts, lastAttempt, judged, commits, surveyMs, rulings } = state;
  Object.assign(state, emptyState(), {
    journal,
    seq,
    at,
    runs,
    attempts,
    lastAttempt,
    judged,
    commits,
    surveyMs,
    rulings,
  });
  state.open = state.head = state.proven = state.rollback = state.trouble = state.survey = state.refused = undefined;
}

/** The target may have gone on since the backup, so nothing that was unfinished then is replayed or taken back. */
export function restored(state: State, { by }: EventOf<'restored'>): void {
  if (!resumable(state.run) && !state.open) return;
  const why = `${by} restored the journal from a backup that was made before this was finished`;
  for (const attempt of [...state.ledger, ...openAttempts(state), ...state.groups.flat()]) {
    if (attempt.outcome === 'committed') Object.assign(attempt, { outcome: 'released', note: why });
    release(state, attempt, why);
  }
  for (const record of state.items.values())
    if (record.state === 'ACTIVE' || record.state === 'AWAITING_PROOF') requeue(state, record, why);
  state.ledger.clear();
  state.condemned.clear();
  state.open = state.trouble = state.head = state.proven = undefined;
  state.needsProof = state.unwell = false;
  if (resumable(state.run)) runEnded(state, 'abandoned', why);
}

/** What was to last a certain time still does. */
export function clockStepped(state: State, { ms }: EventOf<'clock_stepped'>): void {
  const run = runOf(state);
  run.openedAt += ms;
  run.options = { ...run.options, until: run.options.until && run.options.until + ms };
  for (const blocker of state.blockers.values()) blocker.until &&= blocker.until + ms;
  const detail = `The appliance's clock was put back by ${Math.round(-ms / 60_000)} minutes, and the run's deadline with it.`;
  run.warnings.set('clock', { name: 'clock', status: 'warning', detail });
}
