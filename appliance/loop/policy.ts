/** What to do next: a pure function of the state and the time. */
import { type Blocker, type Event, NOTHING_LEFT, type RunOutcome } from '../journal/events.js';
import { plain, recordOf, runOf, wideBlockers } from '../journal/state.js';
import type { Attempt, ItemRecord, Lanes, Run, State } from '../journal/state.js';
import { deadline } from './blockers.js';
import { gateEvents } from './gates.js';
import { minute } from '../limits.js';
import type { Limits } from '../limits.js';

export type Action =
  | { type: 'note'; events: Event[] }
  /** Until the time, or until a draft ends, if there is one. */
  | { type: 'wait'; until?: number }
  | { type: 'recover' | 'checkup' | 'prune' | 'survey' | 'wake' | 'findCulprit' | 'withdraw' | 'prove' }
  | { type: 'prepare' | 'draft'; record: ItemRecord }
  | { type: 'attempt'; batch: Attempt[] }
  | { type: 'defer'; blocker: Blocker; items: string[] }
  | { type: 'finish'; outcome: RunOutcome; reason: string };

/** What this process is doing that the journal does not hold. */
export interface Activity {
  /** Items that the model is working on. */
  drafting: ReadonlySet<string>;
  sweeps: number;
}

export function decide(state: State, now: number, limits: Limits, activity: Activity): Action {
  const run = runOf(state);
  const events = gateEvents(state, now, limits);
  if (events.length > 0) return { type: 'note', events };
  if (run.stopRequestedBy && !state.open) {
    return { type: 'finish', outcome: 'stopped', reason: `Stopped by ${run.stopRequestedBy}` };
  }
  const breakers = wideBlockers(state).filter(({ kind, key }) => kind === 'breaker' && key !== 'breaker:model');
  const until = Math.max(0, ...breakers.map((breaker) => breaker.until ?? 0));
  if (until > now) return { type: 'wait', until };

  if (state.open) return { type: 'recover' };
  if (state.unwell) return { type: 'checkup' };
  if (state.untidy) return { type: 'prune' };
  if (run.needsSurvey) return { type: 'survey' };
  if (activity.sweeps === 0) return { type: 'wake' };
  if (state.trouble) return { type: 'findCulprit' };
  if (state.condemned.size > 0) return { type: 'withdraw' };

  const stop = stopOf(state, now, limits);
  const batch = nextGroup(state, stop !== undefined);
  if (batch) return { type: 'attempt', batch };
  // A server in service is restarted once at most.
  const restartsFreely = !run.options.inService;
  if (state.ledger.size >= limits.milestone_changes && restartsFreely) return { type: 'prove' };
  const work = stop ? deferral(state, stop) : nextWork(state, now, limits, activity);
  if (work?.type === 'wait' && work.until !== undefined) {
    // What is done is proven before a wait that may last the night.
    const provable = state.needsProof && restartsFreely && activity.drafting.size === 0;
    if (provable && modelIsAway(state, limits)) return { type: 'prove' };
    return { type: 'wait', until: Math.min(work.until, lastChangeAt(state, limits)) };
  }
  if (work) return work;
  if (activity.sweeps === 1 && !stop && run.baseline) return { type: 'wake' };
  return state.needsProof ? { type: 'prove' } : ending(state);
}

function modelIsAway({ blockers }: State, limits: Limits): boolean {
  return (blockers.get('breaker:model')?.count ?? 0) >= limits.model_outages;
}

export function deadlineOf({ options, openedAt }: Run, limits: Limits): number {
  return options.until ?? openedAt + limits.run_hours * 60 * minute;
}

/** When changes must end, to leave time for a proof and for a second one, should the first fail. */
export function lastChangeAt(state: State, limits: Limits): number {
  return deadlineOf(runOf(state), limits) - 2 * state.surveyMs - limits.reserve_minutes * minute;
}

function stopOf(state: State, now: number, limits: Limits): Blocker | undefined {
  const stop = wideBlockers(state).find(
    ({ scope, level, run }) => scope === 'run' && level !== 'HOLD' && (level !== 'CRITICAL' || run === state.run?.id),
  );
  return stop ? plain(stop) : now >= lastChangeAt(state, limits) ? deadline : undefined;
}

/** A replay goes on even when changes have stopped, since it puts back fixes that were already committed. */
function nextGroup(state: State, stopped: boolean): Attempt[] | undefined {
  for (const group of state.groups) {
    const batch = group.filter((attempt) => {
      const record = recordOf(state, attempt.item);
      return record.candidate === attempt && !record.blocker && (attempt.replay || (record.inScope && !stopped));
    });
    if (batch.length > 0) return batch;
  }
  return undefined;
}

function deferral(state: State, blocker: Blocker): Action | undefined {
  const queued = [...state.queue.values()].flatMap((lanes) => [...lanes.ladder, ...lanes.drafted, ...lanes.model]);
  return queued.length > 0 ? { type: 'defer', blocker, items: queued.map(({ item }) => item.id) } : undefined;
}

function ending(state: State): Action {
  const gate = wideBlockers(state).find(({ level, items }) => level === 'FAIL' && items.size > 0);
  if (gate) return { type: 'finish', outcome: 'gated', reason: gate.reason };
  if (state.blockers.has(deadline.key)) return { type: 'finish', outcome: 'deadline', reason: deadline.reason };
  const cut = wideBlockers(state).find(({ items }) => items.size > 0);
  const { spent, tokens } = runOf(state);
  const mute = spent.model !== undefined && tokens.calls === 0 ? 'The model answered no request' : undefined;
  return { type: 'finish', outcome: 'complete', reason: cut?.reason ?? mute ?? NOTHING_LEFT };
}

function nextWork(state: State, now: number, limits: Limits, { drafting }: Activity): Action | undefined {
  const stages = [...state.queue].sort(([a], [b]) => a - b).map(([, lanes]) => lanes);
  const held = wideBlockers(state).some(({ level }) => level === 'HOLD');
  const breaker = state.blockers.get('breaker:model');

  const inStage = (lanes: Lanes, ready: (record: ItemRecord) => boolean, single: boolean): Action | undefined => {
    const ladder = take(lanes.ladder, single ? 1 : limits.batch_size, ready);
    const unprepared = ladder.find((record) => !record.candidate);
    if (unprepared) return { type: 'prepare', record: unprepared };
    if (ladder.length > 0) return { type: 'attempt', batch: batchOf(ladder) };

    const drafted = take(lanes.drafted, single ? 1 : limits.model_batch_size, ready);
    // A plan is written against what is there, so the next for the same thing waits until this one is judged.
    const writers = [...[...drafting].map((id) => recordOf(state, id)), ...drafted];
    const claimed = new Set(writers.flatMap(({ item }) => item.claims ?? []));
    const isFree = ({ item }: ItemRecord): boolean =>
      !drafting.has(item.id) && !item.claims?.some((one) => claimed.has(one));
    const [record] = take(lanes.model, 1, (record) => ready(record) && isFree(record));
    // A half-open breaker lets one draft through, as its probe.
    const room = drafting.size < (single || breaker ? 1 : limits.draft_ahead) && (breaker?.until ?? 0) <= now;
    if (record && room && !(single && drafted.length > 0)) return { type: 'draft', record };
    if (drafted.length > 0) return { type: 'attempt', batch: batchOf(drafted) };
    const busy = [...drafting].some((id) => lanes.model.has(recordOf(state, id)));
    return record || busy ? { type: 'wait', until: breaker?.until } : undefined;
  };

  let waiting: Action | undefined;
  for (const lanes of stages) {
    // While the model drafts for one stage, the target goes on with what may overtake it.
    const ready = (record: ItemRecord): boolean =>
      isReady(state, record) && (!waiting || record.item.overtakes === true || modelIsAway(state, limits));
    const action = inStage(lanes, ready, held);
    if (action && (action.type !== 'wait' || (held && !modelIsAway(state, limits)))) return action;
    waiting ??= action;
  }
  return waiting;
}

function awaited(state: State, { item, budget }: ItemRecord): ItemRecord[] {
  const records = [...item.requires, budget.advice?.prerequisite ?? ''].flatMap((id) => state.items.get(id) ?? []);
  return records.filter((record) => record.lane !== undefined);
}

/** Items that wait for each other, however indirectly, do not hold each other up. */
function isReady(state: State, record: ItemRecord): boolean {
  return awaited(state, record).every((first) => {
    const reached = new Set([first]);
    for (const next of reached) for (const further of awaited(state, next)) reached.add(further);
    return reached.has(record);
  });
}

function take(lane: Set<ItemRecord>, count: number, wanted: (record: ItemRecord) => boolean): ItemRecord[] {
  const taken: ItemRecord[] = [];
  for (const record of lane) if (wanted(record) && taken.push(record) === count) break;
  return taken;
}

/** An operator's fix goes alone, as does that of an item whose last fix did harm. Items that conflict never go together. */
function batchOf(records: ItemRecord[]): Attempt[] {
  const own = records.find((record) => record.candidate?.origin === 'operator' || record.budget.harms.size > 0);
  const batch: ItemRecord[] = [];
  for (const record of own ? [own] : records) {
    const { id, conflicts } = record.item;
    if (!batch.some(({ item }) => item.conflicts.includes(id) || conflicts.includes(item.id))) batch.push(record);
  }
  return batch.flatMap((record) => record.candidate ?? []);
}
