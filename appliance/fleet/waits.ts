/** What a target waits for. Targets that wait for the very same thing give it the same `decision`. */
import type { Blocker, Event } from '../journal/events.js';
import type { Attempt, BlockerRecord, ItemRecord, State } from '../journal/state.js';
import { approval } from '../loop/blockers.js';
import { digestOfText } from '../journal/answer.js';
import type { TargetStanding } from '../standing/standing.js';
import { sha256 } from '../support/digest.js';
import { oneLine } from '../support/text.js';

export const CHOICES = ['approve', 'reject', 'withdraw', 'reopen', 'lift'] as const;
export type Choice = (typeof CHOICES)[number];

export interface Wait {
  decision: string;
  /** A blocker's kind, or `question` for a rule that needs an answer. */
  kind: BlockerRecord['kind'] | 'question';
  state: BlockerRecord['state'];
  owner: string;
  reason: string;
  wake: string;
  /** The names of the items or the rule. */
  items: string[];
  /** What `decide` can do about it. */
  choices: Choice[];
  /** The plan that is held for approval. */
  plan?: string;
}

type Holding = Blocker & Pick<BlockerRecord, 'items'>;

const keyOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 12);

function choicesFor({ kind, level, items }: Holding): Choice[] {
  if (kind === 'approval') return ['approve', 'reject'];
  if (level) return ['lift'];
  // A change of the config or the next run wakes the others.
  return items.size > 0 && ['dead_letter', 'harm', 'undone', 'external'].includes(kind) ? ['reopen'] : [];
}

/** A waiver waits for nobody, and the WARNING about an item is told by the item's own blocker. */
function isAwaited({ state, level, scope }: BlockerRecord): boolean {
  return state !== 'SKIPPED' && (level !== 'WARNING' || scope !== 'item');
}

function waitFor(state: State, blocker: Holding): Wait {
  const { key, kind, owner, reason, wake } = blocker;
  const records = [...blocker.items].flatMap((id) => state.items.get(id) ?? []);
  const held = kind === 'approval' ? records[0]?.candidate : undefined;
  return {
    decision: keyOf(key, kind, owner, held?.digest ?? reason),
    ...{ kind, state: blocker.state, owner, reason: oneLine(reason, 600), wake: oneLine(wake) },
    items: records.map(({ item }) => item.name),
    choices: choicesFor(blocker),
    plan: held?.change.text,
  };
}

export function waitsOf(state: State, { rules }: TargetStanding): Wait[] {
  const questions = rules.flatMap(({ id, status, question, duty }): Wait[] => {
    if (status !== 'not_reviewed' || !question || !duty) return [];
    const decision = keyOf(id, digestOfText(question.text), question.fingerprint);
    return [
      {
        ...duty,
        reason: oneLine(duty.reason, 200),
        decision,
        kind: 'question',
        state: 'WAITING_FOR_OPERATOR',
        items: [id],
        choices: [],
      },
    ];
  });
  return [...[...state.blockers.values()].filter(isAwaited).map((blocker) => waitFor(state, blocker)), ...questions];
}

/** The plan that is approved, and whose application has not begun. */
export function approvedPlanOf({ state, candidate }: ItemRecord): Attempt | undefined {
  return state === 'QUEUED' && candidate?.approvedBy && !candidate.replay ? candidate : undefined;
}

/** The approvals that can be withdrawn, by item. Each keeps the `decision` under which it was given. */
export function approvalsOf(state: State): Map<string, Wait> {
  const approvals = new Map<string, Wait>();
  for (const [id, record] of state.items) {
    const plan = approvedPlanOf(record);
    if (!plan) continue;
    const wait = waitFor(state, { ...approval(record, plan.origin), items: new Set([id]) });
    approvals.set(id, {
      ...wait,
      reason: `Approved by ${plan.approvedBy}`,
      wake: 'A run applies it',
      choices: ['withdraw'],
    });
  }
  return approvals;
}

/** Nothing where the target no longer waits for this decision. */
export function eventsOf(
  state: State,
  decision: string,
  choice: Exclude<Choice, 'withdraw'>,
  by: string,
  reason = '',
): Event[] {
  const blocker = [...state.blockers.values()].find((one) => waitFor(state, one).decision === decision);
  if (!blocker) return [];
  if (choice === 'lift') return [{ type: 'lifted', key: blocker.key, by }];
  return [...blocker.items].map((item): Event => {
    const attempt = state.items.get(item)?.candidate?.attempt ?? 0;
    if (choice === 'reopen') return { type: 'reopened', item, by };
    return choice === 'approve'
      ? { type: 'approved', item, attempt, by }
      : { type: 'rejected', item, attempt, by, reason };
  });
}
