/** Every blocker that the harness itself raises, in the words that an operator reads. */
import type { Blocker } from '../journal/events.js';
import type { ItemRecord } from '../journal/state.js';

const forOperator = { state: 'WAITING_FOR_OPERATOR', owner: 'operator', scope: 'item' } as const;
const deferred = { ...forOperator, kind: 'deferred' } as const;

function byHand({ item }: ItemRecord): string {
  return `Give it a fix of your own, mend it by hand, or run \`reopen ${item.name}\``;
}

export function deadLetter(record: ItemRecord, why: string): Blocker {
  const { ban, failed, refusal } = record.budget;
  const last = refusal?.reason ?? failed?.failure?.reason;
  return {
    ...forOperator,
    key: `dead:${record.item.id}`,
    kind: 'dead_letter',
    state: ban ? 'BLOCKED_POLICY' : 'WAITING_FOR_OPERATOR',
    reason: ban ? `${why}. A plan was banned: ${ban}` : `${why}${last ? `. The last failure: ${last}` : ''}`,
    wake: byHand(record),
  };
}

export function sign(record: ItemRecord, level: 'WARNING' | 'BLOCK', until: number): Blocker {
  return {
    ...forOperator,
    key: `sign:${record.item.id}`,
    kind: 'sign',
    level,
    about: record.item.id,
    until,
    reason: `${level} Sign: ${record.item.name} has failed ${record.repeats} times in the same way: ${record.budget.failed?.failure?.reason ?? record.reason}`,
    wake: level === 'BLOCK' ? byHand(record) : 'The item is fixed',
  };
}

export function criticalSign({ item }: ItemRecord, reason: string): Blocker {
  const key = `critical:${item.id}`;
  return {
    ...forOperator,
    key,
    kind: 'sign',
    scope: 'run',
    level: 'CRITICAL',
    about: item.id,
    alarm: true,
    reason: `CRITICAL Sign: a fix for ${item.name} was reverted, and the run made no more changes. ${reason}`,
    wake: `Read \`explain ${item.name}\`, then \`lift ${key}\`; the next run goes on in any case`,
  };
}

export function approval({ item }: ItemRecord): Blocker {
  return {
    ...forOperator,
    key: `approval:${item.id}`,
    kind: 'approval',
    reason: 'A plan that the model wrote waits for approval',
    wake: `Read it with \`explain ${item.name}\`, then run \`approve ${item.name}\` or \`reject ${item.name}\``,
  };
}

export function conflict({ item }: ItemRecord, other: ItemRecord): Blocker {
  return {
    ...forOperator,
    key: `conflict:${item.id}`,
    kind: 'dependency',
    reason: `It cannot hold together with ${other.item.name}, which passes`,
    wake: 'Decide between the two, and waive the other',
  };
}

export function undone(record: ItemRecord, by: string): Blocker {
  return {
    ...forOperator,
    key: `undone:${record.item.id}`,
    kind: 'undone',
    reason: `Its fix was undone by ${by}`,
    wake: byHand(record),
  };
}

/** Something went wrong with this one item, which is no reason to lose the night. */
export function mishap({ item }: ItemRecord, reason: string): Blocker {
  return { ...deferred, key: `mishap:${item.id}`, reason, wake: 'Remove the cause; the next run tries again' };
}

export const inconclusive: Blocker = {
  ...deferred,
  key: 'inconclusive',
  reason: 'Its check gives no verdict, so no fix could be verified',
  wake: 'Check it by hand, or mend the check; the next run grades it again',
};

export const modelWithheld: Blocker = {
  ...deferred,
  key: 'model:withheld',
  reason: 'No ready-made fix makes it pass, and this run was not to ask the model',
  wake: 'A run without --no-model, or a fix of your own',
};

export function modelUnavailable(cause: string): Blocker {
  return {
    ...deferred,
    key: 'model:unavailable',
    scope: 'service',
    state: 'BLOCKED_EXTERNAL',
    alarm: true,
    reason: `It needs the model, which cannot be used: ${cause}`,
    wake: '`model check` passes; the next run then asks it',
  };
}

export const tokensSpent: Blocker = {
  ...deferred,
  key: 'budget:tokens',
  reason: 'The run has spent its tokens',
  wake: 'The next run, or a higher limits.run_tokens',
};

export const deadline: Blocker = {
  ...deferred,
  key: 'deadline',
  reason: 'The run reached its deadline first',
  wake: 'The next run',
};

export function lowSpace(free: number, needed: number): Blocker {
  const mib = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;
  return {
    ...deferred,
    key: 'space',
    scope: 'run',
    state: 'BLOCKED_EXTERNAL',
    alarm: true,
    reason: `Only ${mib(free)} are free where checkpoints are stored`,
    wake: `${mib(needed)} are free there at the next run`,
  };
}
