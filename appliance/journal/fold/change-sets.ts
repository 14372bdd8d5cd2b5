/** Change sets, and the decisions on them, which outlast a set. */
import type { ChangeSet, Decision, SetEntry } from '../change-set.js';
import type { EventOf } from '../events.js';
import { type State, nothingToFix } from '../state.js';
import { digestOf } from './attempts.js';

const digestsOf = ({ changes }: SetEntry): string[] => changes.map(({ change }) => digestOf(change));

/** Whether the entry's item has been fixed, or has come to pass, on the target since it was rehearsed. */
export function isApplied({ items }: State, { item, from }: SetEntry, set: ChangeSet): boolean {
  const record = items.get(item.id);
  if (record?.item.revision !== item.revision) return false;
  const claimed = record.state === 'FIXED' || record.state === 'AWAITING_PROOF';
  // A pass from before the rehearsal is out of date, since the clone needed a change.
  const since = record.movedAt >= (from ?? set).at;
  return since && (claimed || (!record.state && !nothingToFix(record.grade)));
}

/** One rejected change rejects the entry, and an approval must cover all of its changes. */
function decisionOn({ rulings }: State, entry: SetEntry): Decision | undefined {
  const decisions = digestsOf(entry).map((digest) => rulings.onChanges.get(digest));
  return decisions.find((one) => one?.approved === false) ?? (decisions.every(Boolean) ? decisions[0] : undefined);
}

function decide(state: State, set: ChangeSet): void {
  const decisions = new Map<string, Decision>();
  for (const entry of set.entries) {
    const decision = decisionOn(state, entry);
    if (decision) decisions.set(entry.item.id, decision);
  }
  const { held } = state.rulings;
  // To approve a part is to hold the rest back, in later sets too.
  if ([...decisions.values()].some(({ approved }) => approved)) for (const { item } of set.entries) held.add(item.id);
  state.changeSet = { ...set, decisions, held };
}

/** The entries of the earlier set that are still to be applied, and of which the new rehearsal knows nothing better. */
function pending(state: State, earlier: ChangeSet, set: ChangeSet): SetEntry[] {
  const tried = set.open.filter(({ blockerKind }) => blockerKind !== 'deferred').map(({ id }) => id);
  const superseded = new Set([...set.entries.map(({ item }) => item.id), ...tried, ...(set.passed ?? [])]);
  const failed = new Set(set.failed);
  return earlier.entries.filter(
    (entry) =>
      !superseded.has(entry.item.id) &&
      !isApplied(state, entry, earlier) &&
      !digestsOf(entry).some((digest) => failed.has(digest)),
  );
}

function joined(earlier: ChangeSet, carried: SetEntry[], set: ChangeSet): ChangeSet {
  const after = (field: 'order' | 'wave'): number =>
    Math.max(-1, ...carried.flatMap(({ changes }) => changes.map((change) => change[field]))) + 1;
  const [order, wave] = [after('order'), after('wave')];
  const later = set.entries.map((entry) => ({
    ...entry,
    changes: entry.changes.map((one) => ({ ...one, order: one.order + order, wave: one.wave + wave })),
  }));
  const from = { id: earlier.id, at: earlier.at };
  const entries = [...carried.map((entry) => ({ ...entry, from: entry.from ?? from })), ...later];
  const known = new Set([...entries.map(({ item }) => item.id), ...(set.passed ?? [])]);
  const open = new Map([...earlier.open, ...set.open].map((result) => [result.id, result]));
  return { ...set, entries, open: [...open.values()].filter(({ id }) => !known.has(id)) };
}

export function rehearsed(state: State, event: EventOf<'rehearsed'>): void {
  // What is applied from now on must count as later than the rehearsal, whatever the clock did during it.
  const set = { ...event.set, at: Math.min(event.set.at, state.at) };
  if (state.refused?.rehearsal) state.refused = undefined;
  const earlier = state.changeSet;
  if (!earlier) return decide(state, set);
  const carried = pending(state, earlier, set);
  if (earlier.subject.environment === set.subject.environment) return decide(state, joined(earlier, carried, set));
  const names = carried.filter(({ changes }) => changes.length > 0).map(({ item }) => item.name);
  decide(state, { ...set, outdated: names });
}

export function setDecided(state: State, { items, approved, by, reason }: EventOf<'set_decided'>): void {
  const { changeSet: set, rulings } = state;
  if (!set) return;
  const named = new Set(items);
  for (const entry of set.entries.filter(({ item }) => named.has(item.id))) {
    rulings.held.add(entry.item.id);
    for (const digest of digestsOf(entry)) {
      if (approved === null) rulings.onChanges.delete(digest);
      else rulings.onChanges.set(digest, { approved, by, reason, at: state.at });
    }
  }
  decide(state, set);
}
