import type { BlockerKind } from './events.js';
import type { ItemState } from './records.js';

/** In the order in which they stack in a chart. */
export const STATUSES = ['fixed', 'proof', 'active', 'blocked', 'escalated', 'skipped', 'queued'] as const;

/** How an item is drawn: its state, with a wait for another item told apart from a wait for a person. */
export type Status = (typeof STATUSES)[number];
export type Counts = Record<Status, number>;

const byState: Record<ItemState, Status> = {
  FIXED: 'fixed',
  AWAITING_PROOF: 'proof',
  ACTIVE: 'active',
  QUEUED: 'queued',
  BLOCKED_EXTERNAL: 'blocked',
  BLOCKED_POLICY: 'escalated',
  WAITING_FOR_OPERATOR: 'escalated',
  SKIPPED: 'skipped',
};

export function statusOf(state: ItemState, blocker: BlockerKind | undefined): Status {
  return blocker === 'dependency' ? 'blocked' : byState[state];
}

export function countStatuses(statuses: Iterable<Status>): Counts {
  const counts = { fixed: 0, proof: 0, active: 0, blocked: 0, escalated: 0, skipped: 0, queued: 0 };
  for (const status of statuses) counts[status]++;
  return counts;
}
