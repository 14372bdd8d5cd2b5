/** Every blocker that the harness itself raises, in the words that an operator reads. */
import type { Decision } from '../journal/change-set.js';
import type { Blocker, RunOptions } from '../journal/events.js';
import type { Attempt, ItemRecord } from '../journal/state.js';
import type { Check, Origin } from '../skill.js';
import { count } from '../support/text.js';

const forOperator = { state: 'WAITING_FOR_OPERATOR', owner: 'operator', scope: 'item' } as const;
const deferred = { ...forOperator, kind: 'deferred' } as const;

export function describeChecks(checks: Check[]): string {
  return checks.map(({ name, detail }) => `${name}: ${detail}`).join('; ');
}

function byHand({ item }: ItemRecord): string {
  return `Give it a fix of your own, correct it by hand, or run \`reopen ${item.name}\``;
}

/** For each change that failed checks which leave a person a choice, those checks. */
function dilemmas({ budget }: ItemRecord): Check[][] {
  return [...budget.harms.values()]
    .map(({ checks = [] }) => checks.filter(({ choices }) => choices))
    .filter((checks) => checks.length > 0);
}

function choicesFor(record: ItemRecord): string {
  const choices = new Set(
    dilemmas(record).flatMap((checks) => checks.map((check) => check.choices?.replace(/\.$/, ''))),
  );
  if (choices.size === 0) return byHand(record);
  const retry = `A waiver or a new fix of your own wakes it; after any other change, run \`reopen ${record.item.name}\``;
  return [...choices, retry].join('. ');
}

function harm(record: ItemRecord, opening: string): Blocker {
  const hurt = new Map(dilemmas(record).flatMap((checks) => checks.map((check) => [check.detail, check])));
  return {
    ...forOperator,
    key: `harm:${record.item.id}`,
    kind: 'harm',
    reason: `${opening} taken back, so a person must decide: ${describeChecks([...hurt.values()])}`,
    wake: choicesFor(record),
  };
}

/** One change that hurts may be a bad change. Two show that the item itself conflicts with what the target does. */
export function realConflict(record: ItemRecord): Blocker | undefined {
  const { length } = dilemmas(record);
  return length >= 2 ? harm(record, `${length} different fixes did harm and were`) : undefined;
}

/** So does one, where the check leaves no other change to make. */
export function unavoidableHarm(record: ItemRecord): Blocker | undefined {
  return dilemmas(record).length > 0 ? harm(record, 'The only fix that its check allows did harm and was') : undefined;
}

export function complainedOf({ item }: ItemRecord, complaint: string): Blocker {
  return {
    ...forOperator,
    key: `harm:${item.id}`,
    kind: 'harm',
    reason: `Its fix is the likely cause of a new complaint, and was taken back: ${complaint}`,
    wake: `Change what was refused so that it works under the rule and run \`reopen ${item.name}\`, or waive the rule`,
  };
}

/** Another fix would be made on top of the one that failed, so none is tried. Harm is an alarm until a person lifts it. */
export function leftInPlace({ item }: ItemRecord, { failure }: Attempt): Blocker {
  const key = `stays:${item.id}`;
  const didHarm = failure?.triage !== 'failed_proof';
  return {
    ...forOperator,
    ...(didHarm ? { kind: 'sign', scope: 'service', level: 'WARNING', alarm: true } : { kind: 'harm' }),
    key,
    reason: `The fix for ${item.name} failed, could not be taken out from under later changes, and is still in place. ${failure?.reason ?? ''}`,
    wake: `Read \`explain ${item.name}\`, correct it by hand, and run \`${didHarm ? `lift ${key}` : `reopen ${item.name}`}\``,
  };
}

/** Names the latest harm, unless `said` already does. */
function harmDone({ budget }: ItemRecord, said = ''): string {
  const reason = [...budget.harms.values()].at(-1)?.reason;
  return reason && !said.includes(reason) ? `. A fix did harm and was taken back. ${reason}` : '';
}

export function deadLetter(record: ItemRecord, why: string): Blocker {
  const { ban, failed, refusal } = record.budget;
  const last = refusal?.reason ?? failed?.failure?.reason;
  const reason = ban ? `${why}. A plan was banned: ${ban}` : `${why}${last ? `. The last failure: ${last}` : ''}`;
  const also = harmDone(record, reason);
  return {
    ...forOperator,
    key: `dead:${record.item.id}`,
    kind: 'dead_letter',
    state: ban ? 'BLOCKED_POLICY' : 'WAITING_FOR_OPERATOR',
    reason: also ? reason.replace(/\.$/, '') + also : reason,
    wake: choicesFor(record),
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
    reason: `${record.item.name} has failed${record.repeats > 1 ? ` ${record.repeats} times in the same way` : ''}: ${record.budget.failed?.failure?.reason ?? record.reason}`,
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
    reason: `A fix for ${item.name} was reverted, and the run made no more changes. ${reason}`,
    wake: `Read \`explain ${item.name}\`, then \`lift ${key}\`; the next run goes on in any case`,
  };
}

/** A proven or imported fix is a plan that a model once wrote, perhaps for another target. */
export const byModel = (origin: Origin): boolean => ['model', 'proven', 'imported'].includes(origin);

export function mustBeApproved(approval: RunOptions['approval'], origin: Origin): boolean {
  return approval === 'all' || (approval === 'model' && byModel(origin));
}

export function irreversible({ item }: ItemRecord, why: string): Blocker {
  return {
    ...deferred,
    key: `irreversible:${item.id}`,
    reason: `Its fix cannot be undone: ${why}`,
    wake: 'Make a backup, and give the command again with --irreversible',
  };
}

/** It holds for this run only, since the set, its approvals or the target may have changed by the next. */
export function notApplied({ item }: ItemRecord, why: Pick<Blocker, 'reason' | 'wake'> & Partial<Blocker>): Blocker {
  return { ...deferred, key: `unapplied:${item.id}`, ...why };
}

export function siteCommandFailed(reason: string): Blocker {
  return {
    ...deferred,
    key: 'reboot:command',
    scope: 'service',
    alarm: true,
    reason,
    wake: 'Mend the command, and do its work by hand',
  };
}

export function failedRestart(checks: Check[], changes: number): Blocker {
  return {
    ...forOperator,
    key: 'restart',
    kind: 'gate',
    scope: 'run',
    level: 'FAIL',
    alarm: true,
    reason: `The target was not healthy after its restart, so ${count(changes, 'unproven change')} had to go: ${describeChecks(checks)}`,
    wake: 'Find the change with `rehearse`, see that the target serves again, and run `lift restart`',
  };
}

export function approval({ item }: ItemRecord, origin: Origin): Blocker {
  return {
    ...forOperator,
    key: `approval:${item.id}`,
    kind: 'approval',
    reason: `${byModel(origin) ? 'A plan that the model wrote' : `The ${origin} fix`} waits for approval`,
    wake: `Read it with \`explain ${item.name}\`, then run \`approve ${item.name}\` or \`reject ${item.name}\``,
  };
}

export const rejection = ({ by, reason }: Pick<Decision, 'by' | 'reason'>): string =>
  `${by} rejected it${reason && `: ${reason}`}`;

/** `run` would otherwise make the very change that `apply` is kept from. */
export function rejectedChange({ item }: ItemRecord, decision: Pick<Decision, 'by' | 'reason'>): Blocker {
  return {
    ...forOperator,
    key: `rejected:${item.id}`,
    kind: 'obstacle',
    reason: `Its rehearsed change is not to be made. ${rejection(decision)}`,
    wake: `Run \`changes approve ${item.name}\` or \`changes withdraw ${item.name}\`, or rehearse another change`,
  };
}

export function awaitsApply(record: ItemRecord, approved: boolean): Blocker {
  const { name } = record.item;
  return approved
    ? notApplied(record, { reason: 'Its change is approved, and not yet applied', wake: 'Run `apply`' })
    : notApplied(record, {
        reason: 'It is not approved',
        wake: `Read it with \`changes ${name}\`, then run \`changes approve ${name}\``,
      });
}

export function waitsOnSet({ item, blocker }: ItemRecord): boolean {
  return blocker === `rejected:${item.id}` || blocker === `unapplied:${item.id}`;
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
  wake: 'Check it by hand, or repair the check; the next run grades it again',
};

/** It holds for this run only, since the model may yet find a change that hurts nobody. */
export function modelWithheld(record: ItemRecord): Blocker {
  if (dilemmas(record).length > 0) return { ...harm(record, 'Its fix did harm and was'), ...deferred };
  const { failure } = record.budget.failed ?? {};
  const harmed =
    harmDone(record) || (failure?.triage === 'failed_proof' ? `. A fix was taken back. ${failure.reason}` : '');
  return {
    ...deferred,
    key: harmed ? `harm:${record.item.id}` : 'model:withheld',
    reason: `${record.budget.refusal?.refused === 'rejected' ? 'Its fix was rejected' : 'No ready-made fix makes it pass'}, and this run was not to ask the model${harmed}`,
    wake: 'Run without --no-model, or give a fix of your own',
  };
}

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
