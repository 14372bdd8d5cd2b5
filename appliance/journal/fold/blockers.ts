import { DAY } from '../../support/clock.js';
import type { Blocker, EventOf } from '../events.js';
import { attemptOf, recordOf } from '../state.js';
import type { BlockerRecord, State } from '../state.js';
import { endRound, move, release, requeue, startAfresh } from './items.js';

function raise(state: State, blocker: Blocker): BlockerRecord {
  const known = state.blockers.get(blocker.key) ?? { since: state.at, items: new Set<string>(), count: 0 };
  const record = Object.assign(known, blocker, { run: state.run?.id ?? 0, count: known.count + 1 });
  state.blockers.set(blocker.key, record);
  if (blocker.scope !== 'item') state.wide.add(blocker.key);
  return record;
}

export function blocked(state: State, { blocker, items }: EventOf<'blocked'>): void {
  const record = raise(state, blocker);
  if (blocker.level === 'WARNING') state.run?.signs.open.add(record);
  for (const item of items) {
    record.items.add(item);
    move(state, recordOf(state, item), blocker.state, blocker.reason, blocker.key);
    // The item now waits on a person, so its Sign says nothing about how well the run is going.
    const sign = state.blockers.get(`sign:${item}`);
    if (sign && blocker.kind !== 'gate') state.run?.signs.open.delete(sign);
  }
}

export function unblocked(state: State, key: string, reason: string): void {
  for (const item of [...(state.blockers.get(key)?.items ?? [])]) requeue(state, recordOf(state, item), reason);
  state.blockers.delete(key);
}

export function outage(state: State, event: EventOf<'outage'>): void {
  const key = `breaker:${event.service}`;
  const before = state.blockers.get(key)?.until ?? 0;
  // Time in which no run was alive is not downtime.
  const from = before >= (state.run?.openedAt ?? 0) && before > 0 ? before : state.at;
  // Changes that need no model are as safe without one.
  if (event.service !== 'model')
    state.downtime = [...state.downtime.filter((span) => span.to > state.at - DAY), { from, to: event.until }];
  raise(state, {
    key,
    kind: 'breaker',
    scope: 'service',
    state: 'BLOCKED_EXTERNAL',
    owner: `whoever looks after the ${event.service}`,
    reason: event.message,
    wake: `The ${event.service} answers a probe`,
    until: event.until,
  });
  if (event.service === 'model') return;
  state.setbacks++;
  // A save that was cut off may have left a checkpoint.
  state.untidy = true;
  if (event.restore) state.open ??= { work: 'restore', attempts: [] };
  for (const id of event.attempts) attemptOf(state, id).outages[event.attempts.length > 1 ? 'batched' : 'alone']++;
}

export function lifted(state: State, { key, by }: EventOf<'lifted'>): void {
  const blocker = state.blockers.get(key);
  const about = state.items.get(blocker?.about ?? '');
  if (about) about.repeats = 0;
  if (blocker) state.run?.signs.open.delete(blocker);
  // A lifted gate measures afresh; otherwise the same samples would close it again at once.
  if (key === 'gate:breakers') state.downtime = [];
  if (key === 'gate:completions' && state.run) state.run.completions = { good: 0, bad: 0 };
  if (key === 'gate:signs' && state.run) state.run.signs = { good: 0, bad: 0, open: new Set() };
  unblocked(state, key, `Lifted by ${by}`);
}

export function reopened(state: State, { item, by }: EventOf<'reopened'>): void {
  startAfresh(state, recordOf(state, item), `Reopened by ${by}`);
  state.blockers.delete(`sign:${item}`);
}

export function approved(state: State, { item, attempt, by }: EventOf<'approved'>): void {
  attemptOf(state, attempt).approvedBy = by;
  requeue(state, recordOf(state, item), `Approved by ${by}`);
}

export function rejected(state: State, event: EventOf<'rejected'>): void {
  const record = recordOf(state, event.item);
  const attempt = attemptOf(state, event.attempt);
  const reason = `Rejected by ${event.by}${event.reason && `: ${event.reason}`}`;
  record.candidate = undefined;
  Object.assign(attempt, { outcome: 'rejected', note: reason });
  record.budget.tried.add(attempt.digest);
  record.budget.refusal = {
    type: 'plan_refused',
    item: event.item,
    refused: 'rejected',
    reason,
    reply: attempt.change.text,
    last: true,
  };
  endRound(record, Infinity);
  requeue(state, record, reason);
}

export function woken(state: State, { item, reason }: EventOf<'woken'>): void {
  const record = recordOf(state, item);
  release(state, record.candidate, reason);
  requeue(state, record, reason);
}
