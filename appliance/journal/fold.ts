/** State is a pure fold of the entries. Each costs time in proportion to its own size, not to the journal's. */
import type { Entry, Event } from './events.js';
import * as attempts from './fold/attempts.js';
import * as blockers from './fold/blockers.js';
import * as sets from './fold/change-sets.js';
import { charge, enqueue, release, requeue, rescope } from './fold/items.js';
import * as runs from './fold/runs.js';
import { takeNote } from './notes.js';
import { attemptOf, emptyState, recordOf, runOf } from './state.js';
import type { State } from './state.js';

export function fold(entries: Iterable<Pick<Entry, 'seq' | 'at' | 'event'>>): State {
  const state = emptyState();
  for (const entry of entries) step(state, entry);
  return state;
}

/** Folds one more entry into the state, in place. `state.moved` then holds the items that it moved. */
export function step(state: State, { seq, at, event }: Pick<Entry, 'seq' | 'at' | 'event'>): void {
  state.seq = seq;
  state.at = at;
  state.moved = [];
  take(state, event);
  if (state.moved.length > 1) state.moved = [...new Set(state.moved)];
  if (state.run && !state.run.outcome) state.run.lastSeq = seq;
  while (state.groups[0]?.every((attempt) => attempt.outcome !== 'proposed')) state.groups.shift();
}

function take(state: State, event: Event): void {
  switch (event.type) {
    case 'created':
      state.journal = event.journal;
      return;
    case 'run_started':
      return runs.runStarted(state, event);
    case 'run_resumed':
      return runs.runResumed(state, event);
    case 'run_refused':
      state.refused = { at: state.at, reason: event.reason, rehearsal: event.rehearsal };
      return;
    case 'scoped':
      runOf(state).options = { ...runOf(state).options, only: event.only };
      return rescope(state, state.items.values());
    case 'run_ended':
      return runs.runEnded(state, event.outcome, event.reason);
    case 'surveyed':
      return runs.surveyed(state, event);
    case 'warned':
      return attempts.warn(state, [event.check]);
    case 'found_in_service':
      return runs.foundInService(state, event);
    case 'clock_stepped':
      return runs.clockStepped(state, event);
    case 'stepped':
      return runs.stepped(state, event);
    case 'missed':
      state.missed = { due: event.due, nights: event.nights };
      return;
    case 'spent':
      return runs.spent(state, event);
    case 'proposed':
      return attempts.proposed(state, event);
    case 'needs_model':
      recordOf(state, event.item).needsModel = true;
      return enqueue(state, recordOf(state, event.item));
    case 'model_called':
      return runs.modelCalled(state, event);
    case 'plan_refused':
      return runs.planRefused(state, event);
    case 'reflected':
      Object.assign(attemptOf(state, event.attempt), { lesson: event.text ?? '', lessonId: event.lesson });
      return;
    case 'advised': {
      const record = recordOf(state, event.item);
      record.budget.advice = event;
      if (event.advice !== 'escalate') record.budget.stalls--;
      if (record.state === 'QUEUED') requeue(state, record, record.reason);
      return;
    }
    case 'checkpointed':
      return attempts.checkpointed(state, event.checkpoint);
    case 'began':
      return attempts.began(state, event);
    case 'applied':
      return attempts.applied(state, event);
    case 'checked':
      return attempts.checked(state, event);
    case 'graded':
      return attempts.graded(state, event);
    case 'drifted':
      return attempts.drifted(state, event);
    case 'taken_back':
      attemptOf(state, event.attempt).reverted = 'take_back';
      return;
    case 'committed':
      return attempts.committed(state, event);
    case 'reverted':
      return attempts.reverted(state, event);
    case 'failed':
      return charge(state, event);
    case 'released':
      return release(state, attemptOf(state, event.attempt), event.reason);
    case 'split':
      return attempts.split(state, event);
    case 'pruned':
      state.untidy = false;
      for (const name of event.checkpoints) for (const known of [state.savedAt, state.marks]) known.delete(name);
      return;
    case 'restarted': {
      const proof = attempts.openProof(state);
      if (proof) proof.restart = event.check;
      return;
    }
    case 'days_passed': {
      const proof = attempts.openProof(state);
      if (proof) proof.days = { tried: event.tried, untried: event.untried };
      return;
    }
    case 'proof_ended':
      return attempts.proofEnded(state, event);
    case 'proof_deferred':
      return attempts.proofDeferred(state, event.reason);
    case 'answered':
      state.answers = event.answers;
      return;
    case 'noted':
      return takeNote(state.notes, event);
    case 'rehearsed':
      return sets.rehearsed(state, event);
    case 'set_decided':
      return sets.setDecided(state, event);
    case 'trouble_found': {
      const proof = attempts.openProof(state);
      if (proof) proof.trouble = event;
      state.trouble = { ...event, probes: [] };
      return;
    }
    case 'probed':
      state.trouble?.probes.push(event);
      return;
    case 'trouble_closed':
      return attempts.troubleClosed(state, event);
    case 'withdrawn':
      return attempts.withdrawn(state, event);
    case 'rewound':
      return attempts.rewound(state);
    case 'blocked':
      return blockers.blocked(state, event);
    case 'unblocked':
      return blockers.unblocked(state, event.key, event.reason);
    case 'woken':
      return blockers.woken(state, event);
    case 'outage':
      return blockers.outage(state, event);
    case 'reopened':
      return blockers.reopened(state, event);
    case 'approved':
      return blockers.approved(state, event);
    case 'approval_withdrawn':
      attemptOf(state, event.attempt).approvedBy = undefined;
      return;
    case 'rejected':
      return blockers.rejected(state, event);
    case 'lifted':
      return blockers.lifted(state, event);
    case 'lesson_retired':
    case 'fix_retired':
    case 'scans_deleted':
      return;
    case 'stop_requested':
      runOf(state).stopRequestedBy = event.by;
      return;
    case 'rolled_back':
      return runs.rolledBack(state, event);
    case 'abandoned':
      return runs.abandoned(state, event);
    case 'restored':
      return runs.restored(state, event);
  }
}
