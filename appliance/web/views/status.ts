import type { BlockerKind } from '../../journal/events.js';
import type { ItemState } from '../../journal/state.js';
import type { Counts, Status } from '../api.js';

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

export function count(statuses: Iterable<Status>): Counts {
  const counts = { fixed: 0, proof: 0, active: 0, blocked: 0, escalated: 0, skipped: 0, queued: 0 };
  for (const status of statuses) counts[status]++;
  return counts;
}
