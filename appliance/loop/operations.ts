/** What an operator does through the journal alone. A run in another process sees it before its next action. */
import { Refusal } from '../errors.js';
import type { Event } from '../journal/events.js';
import type { Attempt, ItemRecord, State } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import { findItem } from '../journal/views.js';
import type { Memory } from '../memory/memory.js';
import { approval, rejection } from './blockers.js';

/** Puts a blocked item back in the queue with a fresh budget. Returns its id. */
export function reopen(journal: Journal, name: string, by: string): string {
  journal.update((state) => {
    const { item, blocker, state: now } = findItem(state, name);
    const decision = state.changeSet?.decisions.get(item.id);
    if (blocker && decision?.approved === false)
      throw new Refusal(
        `${item.name} is not reopened: ${rejection(decision)}`,
        `\`changes withdraw ${item.name}\` takes that decision back.`,
      );
    if (blocker) return [{ type: 'reopened', item: item.id, by }];
    const cure = now === 'FIXED' ? '`undo` takes a fix back.' : '`blockers` lists what can be reopened.';
    throw new Refusal(`${item.name} is ${now ?? 'no finding'}, so there is nothing to reopen.`, cure);
  });
  return findItem(journal.state, name).item.id;
}

/** Lets a held plan be applied, and returns it. With `attempt`, only if that is still the plan that is held. */
export function approve(journal: Journal, name: string, by: string, attempt?: number): Attempt {
  const held = heldPlan(journal.refresh(), name, attempt);
  journal.update((state) => [
    { type: 'approved', item: held.item, attempt: heldPlan(state, name, held.attempt).attempt, by },
  ]);
  return held;
}

/** Turns a held plan down. The Worker reads the reason when it drafts the next. */
export function reject(journal: Journal, name: string, by: string, reason = '', attempt?: number): Attempt {
  const held = heldPlan(journal.refresh(), name, attempt);
  journal.update((state) => [
    { type: 'rejected', item: held.item, attempt: heldPlan(state, name, held.attempt).attempt, by, reason },
  ]);
  return held;
}

function holdAgain(record: ItemRecord, { attempt, item, origin }: Attempt, by: string): Event[] {
  return [
    { type: 'approval_withdrawn', item, attempt, by },
    { type: 'blocked', blocker: approval(record, origin), items: [item] },
  ];
}

export function withdrawAllApprovals({ items }: State, by: string): Event[] {
  return [...items.values()].flatMap((record) =>
    record.candidate?.approvedBy ? holdAgain(record, record.candidate, by) : [],
  );
}

/** Holds an approved plan again, unless its application has begun. */
export function withdrawApproval(journal: Journal, name: string, by: string, attempt?: number): Attempt {
  const approvedPlan = (state: State): [ItemRecord, Attempt] => {
    const record = findItem(state, name);
    const { item, candidate } = record;
    if (record.state === 'QUEUED' && candidate?.approvedBy && (attempt ?? candidate.attempt) === candidate.attempt)
      return [record, candidate];
    throw new Refusal(`No approved plan for ${item.name} is still to be applied.`, '`undo` takes a fix back.');
  };
  const [, plan] = approvedPlan(journal.refresh());
  journal.update((state) => holdAgain(...approvedPlan(state), by));
  return plan;
}

function heldPlan(state: State, name: string, attempt: number | undefined): Attempt {
  const { item, candidate, blocker } = findItem(state, name);
  if (!candidate || state.blockers.get(blocker ?? '')?.kind !== 'approval') {
    const inSet = state.changeSet?.entries.some((entry) => entry.item.id === item.id);
    const cure = candidate?.approvedBy
      ? `It has an approved one. \`withdraw ${item.name}\` holds that again.`
      : inSet
        ? 'For a change of the set, use `changes approve` or `changes reject`.'
        : '`blockers` lists those that do.';
    throw new Refusal(`No plan for ${item.name} waits for approval.`, cure);
  }
  if (attempt !== undefined && attempt !== candidate.attempt) {
    throw new Refusal(`The plan held for ${item.name} is no longer the one that you saw.`, 'Read the new one first.');
  }
  return candidate;
}

/** Lifts a gate or a Sign, by the key of its blocker. */
export function lift(journal: Journal, key: string, by: string): void {
  journal.update((state) => {
    if (state.blockers.get(key)?.level) return [{ type: 'lifted', key, by }];
    const keys = [...state.blockers.values()].filter((blocker) => blocker.level).map((blocker) => blocker.key);
    const cure = keys.length > 0 ? `These can be lifted: ${keys.join(', ')}.` : 'None is raised at present.';
    throw new Refusal(`"${key}" is neither a gate nor a Sign.`, cure);
  });
}

export function retireLesson(journal: Journal, memory: Memory, lesson: number, by: string): void {
  memory.retire(lesson, by);
  journal.append({ type: 'lesson_retired', lesson, by });
}

/** Forgets the proven or imported fixes of these items, and returns the items that had one. The target stays as it is. */
export function retireFixes(journal: Journal, memory: Memory, records: ItemRecord[], by: string): ItemRecord[] {
  const environment = journal.state.survey?.subject.environment ?? '';
  const retired = records.filter(({ item }) => memory.retireFixes(environment, item.id, by));
  if (retired.length === 0) {
    throw new Refusal(
      `No proven or imported fix is kept for ${records.map(({ item }) => item.name).join(', ')}.`,
      'Only plans that a model wrote are kept, until they are retired. `undo` takes any fix back from the target.',
    );
  }
  journal.update(({ run }) =>
    retired.flatMap(({ item: { id: item }, candidate, blocker }): Event[] => {
      // A copy that is held for approval, or approved for the next run, would still be applied.
      const waiting = (blocker ?? run?.outcome) && ['proven', 'imported'].includes(candidate?.origin ?? '');
      const dropped: Event[] = waiting ? [{ type: 'woken', item, reason: `Its fix was retired by ${by}` }] : [];
      return [{ type: 'fix_retired', item, by }, ...dropped];
    }),
  );
  return retired;
}

/** Asks the run, in whichever process, to stop once its present action is over. */
export function requestStop(journal: Journal, by: string): void {
  journal.update((state) => {
    if (state.run && !state.run.outcome) return [{ type: 'stop_requested', by }];
    throw new Refusal('No run is going on.', '`status` shows how the last one ended.');
  });
}

/**
 * For a target that was reset from outside: ends the open run and all blockers, and forgets items and checkpoints.
 * Past runs keep their results. Hold the target's lock (`withLock`) around the reset and this call.
 */
export function abandon(journal: Journal, by: string, reason = 'The target was reset'): void {
  journal.append({ type: 'abandoned', by, reason });
}
