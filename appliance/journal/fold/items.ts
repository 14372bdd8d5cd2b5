/** How items change state. */
import { sha256 } from '../../support/digest.js';
import type { Grade, Grading, Item } from '../../skill.js';
import type { Failure } from '../events.js';
import { attemptOf, freshBudget, isOpen, nothingToFix, recordOf } from '../state.js';
import type { Attempt, ItemRecord, ItemState, State } from '../state.js';

/** Every change of state goes through here, so that the queue and the blockers stay in step with the items. */
export function move(state: State, record: ItemRecord, to: ItemState | undefined, reason: string, key?: string): void {
  if (record.blocker !== key) leaveBlocker(state, record);
  if (record.state !== to) {
    state.moved.push(record);
    record.movedAt = state.at;
    record.movedIn = state.run?.id ?? 0;
  }
  // It is open anew, and not by drift: an undo, say, must not revive a drift that was mended long ago.
  if (record.openSince === undefined && to && to !== 'FIXED' && record.driftedAt !== state.at)
    record.driftedAt = undefined;
  record.openSince = to === undefined || to === 'FIXED' ? undefined : (record.openSince ?? state.at);
  record.state = to;
  record.reason = reason;
  record.blocker = key;
  if (to !== 'FIXED' && to !== 'AWAITING_PROOF') record.origin = record.fix = record.through = record.proof = undefined;
  enqueue(state, record);
}

function leaveBlocker(state: State, record: ItemRecord): void {
  const blocker = state.blockers.get(record.blocker ?? '');
  if (!blocker) return;
  blocker.items.delete(record.item.id);
  if (blocker.items.size === 0 && !blocker.level && blocker.scope === 'item') state.blockers.delete(blocker.key);
}

/** Keeps the queue indexed, so that no decision has to look at every item. */
export function enqueue(state: State, record: ItemRecord): void {
  const lane = record.state === 'QUEUED' && record.inScope ? laneOf(state, record) : undefined;
  if (lane !== record.lane) record.lane?.delete(record);
  record.lane = lane?.add(record);
}

function laneOf(state: State, { item, candidate, needsModel }: ItemRecord): Set<ItemRecord> {
  const lanes = state.queue.get(item.stage) ?? { ladder: new Set(), model: new Set(), drafted: new Set() };
  state.queue.set(item.stage, lanes);
  if (candidate) return candidate.origin === 'model' ? lanes.drafted : lanes.ladder;
  return needsModel ? lanes.model : lanes.ladder;
}

export function rescope(state: State, records: Iterable<ItemRecord>): void {
  const { only = [], severities = [] } = state.run?.options ?? {};
  const named = new Set(only);
  for (const record of records) {
    record.inScope =
      record.listed &&
      (named.size === 0 || named.has(record.item.id)) &&
      (severities.length === 0 || severities.includes(record.item.severity));
    enqueue(state, record);
  }
}

/** Takes in the items of a grading, and pairs each grade with its record. */
export function admit(state: State, grading: Grading): [ItemRecord, Grade][] {
  const admitted = grading.items.map((item) => admitItem(state, item));
  rescope(state, admitted);
  return grading.grades.flatMap((grade) => {
    const record = state.items.get(grade.item);
    return record ? [[record, grade] as [ItemRecord, Grade]] : [];
  });
}

function admitItem(state: State, item: Item): ItemRecord {
  const record = state.items.get(item.id) ?? newRecord(item);
  const revised = record.item.revision !== item.revision;
  state.items.set(item.id, record);
  record.item = item;
  record.listed = true;
  if (revised) {
    resolveSigns(state, record);
    startAfresh(state, record, 'What it demands has changed');
  }
  return record;
}

function newRecord(item: Item): ItemRecord {
  return {
    item,
    grade: { item: item.id, verdict: 'not_checked', unmet: [], basis: '' },
    reason: '',
    movedAt: 0,
    movedIn: 0,
    listed: true,
    inScope: false,
    attempts: [],
    calls: [],
    refusals: [],
    harmedBy: [],
    doubted: false,
    needsModel: false,
    budget: freshBudget(),
    failures: new Map(),
    repeats: 0,
    callsUsed: 0,
  };
}

export function startAfresh(state: State, record: ItemRecord, reason: string): void {
  record.budget = freshBudget();
  record.repeats = 0;
  release(state, record.candidate, reason);
  if (record.blocker) requeue(state, record, reason);
}

export function requeue(state: State, record: ItemRecord, reason: string): void {
  record.needsModel = false;
  if (!record.candidate && nothingToFix(record.grade)) move(state, record, undefined, describe(record.grade));
  else move(state, record, 'QUEUED', reason);
}

/** Ends an attempt that is not yet committed, at no cost. */
export function release(state: State, attempt: Attempt | undefined, note: string): void {
  if (attempt?.outcome !== 'proposed') return;
  const record = recordOf(state, attempt.item);
  attempt.outcome = 'released';
  attempt.note = note;
  if (!attempt.applied && attempt.origin !== 'model') record.attempts = record.attempts.filter((a) => a !== attempt);
  if (record.candidate !== attempt) return;
  record.candidate = undefined;
  if (nothingToFix(record.grade)) move(state, record, undefined, describe(record.grade));
  else enqueue(state, record);
}

export function resolveSigns(state: State, record: ItemRecord): void {
  for (const key of [`sign:${record.item.id}`, `critical:${record.item.id}`]) {
    const sign = state.blockers.get(key);
    if (!sign) continue;
    state.blockers.delete(key);
    if (state.run?.signs.open.delete(sign)) state.run.signs[state.at <= (sign.until ?? Infinity) ? 'good' : 'bad']++;
  }
  record.failures.clear();
  record.repeats = 0;
}

/** Charges an attempt to its item. One that was committed is condemned: it has to be taken out again. */
export function charge(state: State, failure: Failure): void {
  const attempt = attemptOf(state, failure.attempt);
  const record = recordOf(state, attempt.item);
  const late = attempt.outcome === 'committed';
  const kept = record.fix === attempt || record.candidate === attempt;
  attempt.outcome = 'failed';
  attempt.failure = failure;
  attempt.triage = failure.triage;
  state.judged.push(attempt);
  if (state.run && (late || failure.triage === 'inconclusive')) {
    state.run.completions.bad++;
    if (late && attempt.run === state.run.id) state.run.completions.good = Math.max(0, state.run.completions.good - 1);
  }
  if (late && (attempt.applied?.resources.length || failure.triage !== 'failed_proof')) state.condemned.add(attempt);
  else state.ledger.delete(attempt);
  for (const victim of failure.victims ?? []) state.items.get(victim)?.harmedBy.push(attempt);
  record.budget.tried.add(attempt.digest);
  if (!kept) return;

  const unmet = attempt.grade?.unmet ?? [];
  const kind = sha256(JSON.stringify([failure.triage, unmet, failure.victims]));
  record.repeats = (record.failures.get(kind) ?? 0) + 1;
  record.failures.set(kind, record.repeats);
  record.budget.failed = attempt;
  if (failure.triage === 'health_failure') record.budget.harms.set(attempt.digest, failure);
  record.budget.refusal = undefined;
  if (attempt.origin === 'model') endRound(record, unmet.length || Infinity);
  record.candidate = undefined;
  record.doubted ||= late;
  requeue(state, record, failure.reason);
}

export function endRound({ budget, grade }: ItemRecord, unmet: number): void {
  const fewest = Math.min(budget.fewestUnmet, grade.unmet.length || Infinity);
  budget.rounds++;
  budget.stalls = unmet < fewest ? 0 : budget.stalls + 1;
  budget.fewestUnmet = Math.min(fewest, unmet);
}

/** Call it before `observe`, with a grade that no change of ours explains. A fix that was never proven did not drift. */
export function noteDrift(state: State, record: ItemRecord, grade: Grade): void {
  if (record.grade.verdict === 'pass' && isOpen(grade) && record.state !== 'AWAITING_PROOF')
    record.driftedAt = state.at;
}

/** What a grade of the committed target means for an item. After a restart, `pending` is a failure. */
export function observe(state: State, record: ItemRecord, grade: Grade, source: 'survey' | 'commit' | 'proof'): void {
  const { verdict } = grade;
  const claimed = record.state === 'AWAITING_PROOF' || record.state === 'FIXED';
  const excused = source === 'commit' || (source === 'survey' && record.state === 'AWAITING_PROOF');
  const good = verdict === 'pass' || (verdict === 'pending' && excused);
  // That a restart may make it pass is too little to end its wait for a person.
  const needsProof = record.doubted || (verdict === 'pending' && record.blocker !== undefined);
  if (good && source === 'commit' && needsProof && !claimed) return;
  const rewaived = source === 'survey' && String(grade.exceptions ?? '') !== String(record.grade.exceptions ?? '');
  record.grade = grade;
  // With another part waived, a change that failed before may now be right.
  if (rewaived && record.state && !claimed) startAfresh(state, record, 'What is waived of it has changed');

  if (good) {
    // A change that failed and could not be taken out may be what makes it pass.
    if (claimed || !record.state || (record.budget.failed?.stays && source !== 'survey')) return;
    release(state, record.candidate, 'The item passes without it');
    if (source === 'survey') return settleUnclaimed(state, record, 'It passes');
    const outcome = verdict === 'pass' ? 'made it pass' : 'may make it pass after a restart';
    move(state, record, 'AWAITING_PROOF', `Another item's fix ${outcome}`);
    record.origin = 'side_effect';
    return;
  }

  if (record.state === 'AWAITING_PROOF' && record.fix && (!nothingToFix(grade) || source === 'proof')) {
    record.fix.grade = grade;
    const reason = `It passed when applied, but not ${source === 'proof' ? 'at the proof' : 'later'}: ${describe(grade)}`;
    return charge(state, { attempt: record.fix.attempt, triage: 'failed_proof', reason });
  }
  if (nothingToFix(grade)) {
    release(state, record.candidate, 'The item no longer applies');
    return settleUnclaimed(state, record, describe(grade));
  }
  if (record.state && !claimed) return;
  record.found = grade;
  // Within a run the budget is never refilled, so that fixes which undo each other cannot go on for ever.
  if (source === 'survey') record.budget = freshBudget();
  record.doubted ||= claimed && source === 'proof';
  requeue(state, record, describe(grade));
}

function settleUnclaimed(state: State, record: ItemRecord, reason: string): void {
  move(state, record, undefined, reason);
  resolveSigns(state, record);
}

export function describe(grade: Grade): string {
  return grade.unmet.join('; ') || `Its verdict is ${grade.verdict.replace('_', ' ')}`;
}
