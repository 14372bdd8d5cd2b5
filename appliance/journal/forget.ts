/** Keeps the state from growing with its history. Reports and exports fold every entry, and forget nothing. */
import { isCounted } from './state.js';
import type { Attempt, ItemRecord, Proof, State } from './state.js';

const RECENT = 10;

function stillNeeded({ items, ledger, condemned, groups, open }: State): Set<Attempt> {
  const own = [...items.values()].flatMap(({ fix, candidate, through = [], budget }) =>
    [fix, candidate, budget.failed, ...through].filter((attempt) => attempt !== undefined),
  );
  return new Set([...own, ...ledger, ...condemned, ...groups.flat(), ...(open?.attempts ?? [])]);
}

function trim(record: ItemRecord, needed: Set<Attempt>): void {
  const old = record.attempts.slice(0, -RECENT).filter((attempt) => !needed.has(attempt));
  for (const attempt of old) {
    record.forgotten ??= { attempts: 0, digests: new Set() };
    if (isCounted(attempt)) record.forgotten.attempts++;
    // Of a model's plans, only one that was proven can come up again.
    if (attempt.origin !== 'model' || attempt.outcome === 'proven') record.forgotten.digests.add(attempt.digest);
  }
  record.attempts = record.attempts.filter((attempt) => !old.includes(attempt));
  record.callsUsed = Math.max(0, record.callsUsed - record.calls.splice(0, record.calls.length - RECENT).length);
  record.refusals = record.refusals.slice(-RECENT);
  record.harmedBy = record.harmedBy.slice(-RECENT);
}

function slim(proof: Proof | undefined): void {
  if (!proof?.survey) return;
  proof.survey = { ...proof.survey, grading: { ...proof.survey.grading, items: [], grades: [] } };
}

/** Call it just before a run starts. It drops the earlier runs, and all but each item's latest attempts. */
export function forget(state: State): void {
  const kept = stillNeeded(state);
  for (const record of state.items.values()) {
    trim(record, kept);
    slim(record.proof);
    for (const attempt of record.attempts) kept.add(attempt);
  }
  for (const [id, attempt] of state.attempts) {
    if (!kept.has(attempt)) state.attempts.delete(id);
    slim(attempt.proof);
  }
  state.runs = [];
  state.judged = [];
  state.wide = new Set([...state.wide].filter((key) => state.blockers.has(key)));
}
