/** Harm that shows only later, in what the target itself says: a client comes back, or a job runs, and is refused. */
import type { Blocker, Event } from '../journal/events.js';
import { type Attempt, type State, recordOf } from '../journal/state.js';
import type { Check, Complaint } from '../skill.js';
import { sha256 } from '../support/digest.js';
import { someOf } from '../support/words.js';
import { complainedOf } from './blockers.js';
import type { Context } from './context.js';

/** The changes that are on the target now. */
function inPlace({ items, condemned }: State): Attempt[] {
  return [...items.values()].flatMap(({ fix }) => (fix?.applied && !condemned.has(fix) ? fix : []));
}

function alarm(state: State, { said, items }: Complaint): Blocker {
  const key = `complaint:${sha256(said).slice(0, 8)}`;
  const names = items.map((item) => recordOf(state, item).item.name);
  const likely =
    names.length > 0 ? `The likely cause is the fix for ${someOf(names, 5)}.` : 'No fix is known to bear on it.';
  const undo = names[0] ? `If the fix is the cause, run \`undo ${names[0]}\`. Then` : 'Look into it, and then';
  return {
    ...{ key, kind: 'sign', scope: 'service', level: 'WARNING', alarm: true },
    ...{ state: 'WAITING_FOR_OPERATOR', owner: 'operator' },
    reason: `A new complaint since the fixes: ${said} ${likely}`,
    wake: `${undo} run \`lift ${key}\``,
  };
}

/** A complaint may come too seldom to try another fix against, so the item waits for a person at once. */
function condemn(state: State, { attempt, item }: Attempt, detail: string): Event[] {
  const checks: Check[] = [{ name: 'complaints', status: 'failed', detail }];
  return [
    { type: 'failed', attempt, triage: 'health_failure', reason: `The target complained: ${detail}`, checks },
    { type: 'blocked', blocker: complainedOf(recordOf(state, item), detail), items: [item] },
  ];
}

/**
 * Raises an alarm for each new complaint. With `takeBack`, the changes of this run that a complaint points to are
 * condemned instead, and it says whether there were any.
 */
export async function heedComplaints(ctx: Context, takeBack = false): Promise<boolean> {
  const { state, workspace, signal } = ctx;
  const attempts = inPlace(state);
  const changes = attempts.flatMap(({ item, begunAt = 0, applied }) => (applied ? { item, at: begunAt, applied } : []));
  for (const complaint of (await workspace.evaluator.complaints?.(changes, signal)) ?? []) {
    const blamed = attempts.filter((one) => takeBack && complaint.items.includes(one.item) && state.ledger.has(one));
    for (const one of blamed) if (!state.condemned.has(one)) ctx.append(...condemn(state, one, complaint.said));
    if (blamed.length === 0) ctx.append({ type: 'blocked', blocker: alarm(state, complaint), items: [] });
  }
  return state.condemned.size > 0;
}
