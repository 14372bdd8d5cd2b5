/** Transactions on the target, and the proofs that make their changes final. */
import { sha256 } from '../../support/digest.js';
import type { Change, Check, Grade } from '../../skill.js';
import type { EventOf } from '../events.js';
import { attemptOf, failing, nothingToFix, passes, recordOf, resumable } from '../state.js';
import type { Attempt, Proof, State } from '../state.js';
import { admit, describe, enqueue, move, noteDrift, observe, release, requeue, resolveSigns } from './items.js';

export function digestOf(change: Change): string {
  return sha256(JSON.stringify(change.body));
}

export function proposed(state: State, event: EventOf<'proposed'>): void {
  const record = recordOf(state, event.item);
  const calls = event.origin === 'model' ? record.calls.slice(record.callsUsed) : [];
  const attempt: Attempt = {
    ...event,
    run: state.run?.id ?? 0,
    at: state.at,
    digest: digestOf(event.change),
    outcome: 'proposed',
    calls: calls.filter((call) => call.role === 'worker'),
    appliedSeq: 0,
    batch: [],
    checks: [],
    outages: { batched: 0, alone: 0 },
  };
  state.attempts.set(attempt.attempt, attempt);
  state.lastAttempt = attempt.attempt;
  record.attempts.push(attempt);
  if (event.repairs && state.trouble) state.trouble.repairTried = true;
  if (event.repairs) return void state.open?.attempts.push(attempt);
  release(state, record.candidate, 'Another change took its place');
  record.callsUsed = record.calls.length;
  record.candidate = attempt;
  if (event.origin === 'model') Object.assign(record.budget, { ban: undefined, drafts: record.budget.drafts + 1 });
  enqueue(state, record);
}

function makeHead(state: State, checkpoint: string): void {
  state.head = checkpoint;
  state.untidy = true;
  if (state.savedAt.has(checkpoint)) return;
  state.savedAt.set(checkpoint, state.at);
  if (state.run?.options.inService) state.marks.add(checkpoint);
}

export function checkpointed(state: State, checkpoint: string): void {
  makeHead(state, checkpoint);
  if (state.ledger.size === 0) state.proven = { checkpoint, grades: gradesOf(state) };
  if (!state.run || !resumable(state.run)) return;
  state.run.baseline ??= { run: state.run.id, checkpoint, grades: gradesOf(state) };
}

function gradesOf(state: State): Map<string, Grade> {
  return new Map([...state.items].map(([id, record]) => [id, record.grade]));
}

export function began(state: State, event: EventOf<'began'>): void {
  const attempts = event.attempts.map((id) => attemptOf(state, id));
  state.open = { work: event.work, attempts };
  if (event.work === 'proof') state.run?.proofs.push({ at: state.at, checks: [], held: false });
  if (event.work !== 'attempt') return;
  for (const attempt of attempts) {
    attempt.begunAt ??= state.at;
    Object.assign(attempt, { batch: event.attempts, grade: undefined, checks: [], reverted: undefined });
    move(state, recordOf(state, attempt.item), 'ACTIVE', `Trying the ${attempt.origin} fix`);
  }
}

export function openProof(state: State): Proof | undefined {
  return state.open?.work === 'proof' ? state.run?.proofs.at(-1) : undefined;
}

export function openAttempts(state: State): Attempt[] {
  return state.open?.work === 'attempt' ? state.open.attempts : [];
}

export function applied(state: State, event: EventOf<'applied'>): void {
  const attempt = attemptOf(state, event.attempt);
  if (attempt.applied) attempt.first ??= { applied: attempt.applied, appliedSeq: attempt.appliedSeq };
  Object.assign(attempt, { applied: event.applied, appliedSeq: state.seq });
}

export function checked(state: State, { when, checks }: EventOf<'checked'>): void {
  if (when !== 'after') {
    state.unwell = when === 'reverted' && failing(checks).length > 0;
    if (!state.unwell) state.setbacks = 0;
    return;
  }
  const proof = openProof(state);
  if (proof) proof.checks = checks;
  for (const attempt of openAttempts(state)) attempt.checks = checks;
}

export function graded(state: State, { grading }: EventOf<'graded'>): void {
  const grades = new Map(grading.grades.map((grade) => [grade.item, grade]));
  for (const attempt of openAttempts(state)) {
    if (!attempt.reverted) attempt.grade = grades.get(attempt.item) ?? attempt.grade;
  }
}

/** Ends the transaction. Whatever it neither kept nor charged goes back to the queue. */
function close(state: State): void {
  for (const attempt of openAttempts(state)) {
    const record = recordOf(state, attempt.item);
    if (attempt.repairs) release(state, attempt, 'The change that it was to repair was not kept');
    else if (record.state === 'ACTIVE') move(state, record, 'QUEUED', 'To be tried again');
  }
  state.open = undefined;
  state.setbacks = 0;
}

function advance(state: State, checkpoint: string): void {
  close(state);
  makeHead(state, checkpoint);
  state.commits++;
}

export function warn(state: State, checks: Check[]): void {
  for (const check of checks) if (check.status === 'warning') state.run?.warnings.set(check.name, check);
}

export function committed(state: State, event: EventOf<'committed'>): void {
  const kept = event.attempts.map((id) => attemptOf(state, id));
  for (const attempt of openAttempts(state)) if (!kept.includes(attempt)) attempt.reverted ??= 'none';
  for (const attempt of kept) {
    const record = recordOf(state, attempt.item);
    attempt.outcome = 'committed';
    attempt.triage = attempt.applied?.status === 'error' ? 'false_negative' : undefined;
    state.ledger.add(attempt);
    warn(state, attempt.checks);
    if (attempt.repairs) continue;
    const waiting = attempt.grade?.verdict === 'pending' ? 'It takes effect at the next restart' : 'It passes';
    record.candidate = undefined;
    move(state, record, 'AWAITING_PROOF', waiting);
    Object.assign(record, { fix: attempt, origin: attempt.origin });
    if (state.run && !attempt.replay) state.run.completions.good++;
    const sign = state.blockers.get(`sign:${attempt.item}`);
    if (sign && state.run?.signs.open.delete(sign)) state.run.signs[state.at <= (sign.until ?? 0) ? 'good' : 'bad']++;
  }
  advance(state, event.checkpoint);
  state.needsProof = state.changedSinceSurvey = true;
  state.changedInBoot = event.boot;
  state.rollback = state.run?.baseline;
  for (const [record, grade] of admit(state, event.grading)) {
    observe(state, record, grade, 'commit');
    if (record.origin === 'side_effect') record.through ??= kept;
  }
}

export function reverted(state: State, { tier, checkpoint }: EventOf<'reverted'>): void {
  if (tier === 'checkpoint') {
    state.run?.rewinds.push({ at: state.at, ms: state.at - (state.savedAt.get(checkpoint) ?? state.at) });
    state.savedAt.set(checkpoint, state.at);
  }
  for (const attempt of openAttempts(state)) attempt.reverted = tier;
  // A withdrawal that is itself reverted leaves its changes in place.
  if (state.open?.work === 'withdrawal') for (const attempt of state.open.attempts) attempt.reverted = undefined;
  close(state);
}

export function split(state: State, event: EventOf<'split'>): void {
  const named = new Set(event.groups.flat());
  const others = state.groups
    .map((group) => group.filter((attempt) => attempt.outcome === 'proposed' && !named.has(attempt.attempt)))
    .filter((group) => group.length > 0);
  state.groups = [...event.groups.map((group) => group.map((id) => attemptOf(state, id))), ...others];
}

export function proofEnded(state: State, { checkpoint, asItIs }: EventOf<'proof_ended'>): void {
  const proof = openProof(state);
  if (!proof?.survey) throw new Error('The journal ends a proof that has no survey');
  advance(state, checkpoint);
  warn(state, proof.checks);
  const graded = admit(state, proof.survey.grading);
  for (const [record, grade] of graded) noteDrift(state, record, grade);
  // An item may have stopped applying through another's failure, so it is judged only once there is none.
  for (const last of [false, true]) {
    for (const [record, grade] of graded) if (nothingToFix(grade) === last) observe(state, record, grade, 'proof');
    if (state.condemned.size > 0 && !asItIs) return;
  }
  for (const attempt of state.condemned) state.ledger.delete(attempt);
  state.condemned.clear();

  proof.held = true;
  for (const attempt of state.ledger) {
    Object.assign(attempt, { outcome: 'proven', proof });
    state.judged.push(attempt);
  }
  for (const [record, grade] of graded) {
    if (record.state !== 'AWAITING_PROOF') continue;
    move(state, record, 'FIXED', `Proven${proof.restart ? ' after a restart' : ''} by ${grade.basis}`);
    resolveSigns(state, record);
    Object.assign(record, { proof, doubted: false });
  }
  state.ledger.clear();
  state.needsProof = false;
  state.proven = { checkpoint, grades: gradesOf(state) };
  if (state.run) state.run.deferred = undefined;
}

export function proofDeferred(state: State, reason: string): void {
  state.needsProof = false;
  if (state.run && state.ledger.size > 0) state.run.deferred = reason;
}

export function troubleClosed(state: State, { finding }: EventOf<'trouble_closed'>): void {
  // Where no change is to blame, the victims are ordinary findings at the next proof.
  const excused = finding === 'culprit' || finding === 'repaired' ? [] : (state.trouble?.victims ?? []);
  for (const victim of excused) excuse(state, victim);
  state.trouble = undefined;
}

export function drifted(state: State, { grades }: EventOf<'drifted'>): void {
  for (const grade of grades) {
    excuse(state, grade.item);
    noteDrift(state, recordOf(state, grade.item), grade);
    observe(state, recordOf(state, grade.item), grade, 'commit');
  }
}

function excuse(state: State, item: string): void {
  state.proven?.grades.set(item, { item, verdict: 'fail', unmet: [], basis: 'a replay' });
}

export function withdrawn(state: State, event: EventOf<'withdrawn'>): void {
  advance(state, event.checkpoint);
  state.needsProof = state.changedSinceSurvey = true;
  for (const attempt of event.attempts.map((id) => attemptOf(state, id))) {
    state.ledger.delete(attempt);
    state.condemned.delete(attempt);
    if (event.stay) attempt.stays = true;
    if (!event.by) continue;
    attempt.outcome = 'undone';
    requeue(state, recordOf(state, attempt.item), `Undone by ${event.by}`);
  }
  for (const [record, grade] of admit(state, event.grading)) observe(state, record, grade, 'commit');
}

export function rewound(state: State): void {
  if (!state.proven) throw new Error('The journal rewinds to no checkpoint');
  const replayed = [...state.ledger].filter((attempt) => recordOf(state, attempt.item).fix === attempt);
  for (const attempt of state.ledger) {
    attempt.reverted = 'checkpoint';
    if (attempt.outcome === 'committed') Object.assign(attempt, { outcome: 'released', note: 'Lost in a rewind' });
  }
  returnTo(state, state.proven, 'To be applied again after a rewind');

  const batches = new Map<number[], Attempt[]>();
  for (const attempt of replayed) {
    const record = recordOf(state, attempt.item);
    Object.assign(attempt, { outcome: 'proposed', note: undefined, replay: true });
    record.candidate = attempt;
    requeue(state, record, 'To be applied again after a rewind');
    batches.set(attempt.batch, [...(batches.get(attempt.batch) ?? []), attempt]);
  }
  state.groups = [...batches.values()];
}

/** Makes an older checkpoint the committed one. The target is open until a `reverted` says that it is there. */
export function returnTo(state: State, point: { checkpoint: string; grades: Map<string, Grade> }, why: string): void {
  advance(state, point.checkpoint);
  state.open = { work: 'restore', attempts: [] };
  state.changedSinceSurvey = true;
  state.ledger.clear();
  state.condemned.clear();
  state.groups = [];
  state.trouble = undefined;
  for (const [id, record] of state.items) {
    const before = point.grades.get(id) ?? { item: id, verdict: 'not_checked', unmet: [], basis: '' };
    record.grade = before;
    if (record.state === 'FIXED' && passes(before.verdict)) continue;
    if (before.verdict === 'pass' || nothingToFix(before)) {
      release(state, record.candidate, why);
      move(state, record, undefined, describe(before));
    } else if (!record.blocker)
      requeue(state, record, record.attempts.length > 0 || record.state !== 'QUEUED' ? why : record.reason);
  }
}
