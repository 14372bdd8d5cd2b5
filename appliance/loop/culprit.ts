/** Late trouble: finds the committed change behind a failed proof, and takes condemned changes out again. */
import { Refusal } from '../errors.js';
import type { Event, EventOf, Trouble } from '../journal/events.js';
import { failing, passes, recordOf } from '../journal/state.js';
import type { Attempt } from '../journal/state.js';
import type { Grade } from '../skill.js';
import { criticalSign, describeChecks, failedRestart, leftInPlace } from './blockers.js';
import type { Context } from './context.js';
import { ordinaryDays, restart } from './proof.js';
import { repairAfterProof } from './repair.js';
import * as tx from './transaction.js';
import { describeVictims, regressions, suspectsAmong } from './triage.js';
import { isInService } from './use.js';
import { restore, rewinding, wayBackTo } from './way-back.js';

type Probed = Trouble & { probes: EventOf<'probed'>[] };
type Move = { probe: Attempt[] } | { culprit: Attempt } | { finding: 'there_before' | 'not_reproduced' };

const MOST_UNSTEADY = 4;

export async function findCulprit(ctx: Context): Promise<void> {
  const { trouble } = ctx.state;
  if (!trouble) return;
  if (await isInService(ctx)) return ctx.append(...withoutSearch(ctx, trouble));
  if (trouble.checks.length === 0 && trouble.probes.length === 0) {
    if (!trouble.repairTried && (await repairAfterProof(ctx, trouble.victims))) return;
    const verdict = await byTakingOut(ctx, trouble);
    // A restore may have found the target in use, and the next turn of the loop heeds that.
    if (verdict || ctx.inService) return ctx.append(...(verdict ?? []));
  }
  await tx.begin(ctx, 'probe');
  let move: Move;
  while ('probe' in (move = nextMove(ctx, trouble))) {
    const bad = await probe(ctx, trouble, move.probe);
    if (bad === undefined) return;
    ctx.append({ type: 'probed', attempts: tx.idsOf(move.probe), bad });
  }
  if ('culprit' in move) return ctx.append(...blame(ctx, trouble, move.culprit));

  const closed: Event = { type: 'trouble_closed', finding: move.finding };
  if (trouble.checks.length === 0) return ctx.append(closed);
  const stage = trouble.inDays ? 'in its ordinary days' : 'after a restart';
  // The replay came up healthy, so the replayed target is the one to go on with.
  if (move.finding === 'not_reproduced' && ctx.unreproduced++ === 0) return ctx.append(closed, { type: 'rewound' });
  // The skill has now seen it fail on a snapshot without the changes, and leaves it out.
  if (trouble.inDays && ctx.workspace.rewinds !== false && ctx.unreproduced++ < MOST_UNSTEADY)
    return ctx.append(closed, { type: 'rewound' });
  ctx.append(closed);
  const when = move.finding === 'there_before' ? 'even without the changes of this run' : 'and no change explains it';
  throw new Refusal(
    `The target is not healthy ${stage}, ${when}: ${describeChecks(trouble.checks)}`,
    'It is back as it was before the restart, with its fixes unproven. Remove the cause, and run again.',
  );
}

/**
 * Ends the open transaction at the committed checkpoint. A search leaves the target with only a part of the changes,
 * and an undo cannot bring the others back. So without a rewind it goes back to the last proof, and they are replayed.
 */
export async function endTransaction(ctx: Context): Promise<void> {
  const { state } = ctx;
  if (state.open?.work !== 'probe' || !state.head) return tx.restoreHead(ctx);
  if ((await wayBackTo(ctx, state.head)) === rewinding) return tx.restoreHead(ctx, rewinding);
  const verdict = state.trouble && (await isInService(ctx)) ? withoutSearch(ctx, state.trouble) : [];
  ctx.append(...verdict, ...(verdict.some(({ type }) => type === 'rewound') ? [] : [{ type: 'rewound' as const }]));
  await tx.restoreHead(ctx);
}

/** The diagnostics of a regression are the harness's own words, and nothing is read from those. */
function suspectsFor(ctx: Context, { checks, victims, diagnostics }: Trouble): Attempt[] {
  return suspectsAmong(ctx, [...ctx.state.ledger], { checks, victims, ...(checks.length > 0 && { diagnostics }) });
}

/**
 * Takes the suspects out, the latest first, until an item passes again, and then puts them back. That needs no restart
 * and leaves the other changes in place. After a replay, a target without snapshots must have them all applied again.
 */
async function byTakingOut(ctx: Context, trouble: Trouble): Promise<Event[] | undefined> {
  const suspects = suspectsFor(ctx, trouble)
    .filter(({ repairs }) => !repairs)
    .reverse();
  if (suspects.length === 0) return undefined;
  const gradesOf = async (items: string[]): Promise<Grade[]> =>
    (await tx.grade(ctx, items, [])).grades.filter(({ item }) => items.includes(item));
  const broken = (await gradesOf(trouble.victims)).filter(({ verdict }) => verdict === 'fail');
  if (broken.length === 0) return undefined;

  await tx.begin(ctx, 'withdrawal', suspects);
  let verdict: Event[] | undefined;
  for (const suspect of suspects) {
    const result = await tx.takeBack(ctx, suspect);
    if (!('applied' in result)) {
      if (result.intact) continue;
      break;
    }
    const now = await gradesOf(broken.map(({ item }) => item));
    const cured = broken.filter(({ item }) => now.some((grade) => grade.item === item && grade.verdict === 'pass'));
    if (cured.length === 0) continue;
    const victims = cured.map(({ item }) => item);
    verdict = blame(ctx, { checks: [], victims, diagnostics: describeVictims(ctx.state, cured) }, suspect);
    break;
  }
  await tx.restoreHead(ctx);
  return verdict;
}

/** A search costs restarts, which a target in service cannot spare. */
function withoutSearch(ctx: Context, trouble: Trouble): Event[] {
  const ledger = [...ctx.state.ledger];
  const closed: Event = { type: 'trouble_closed', finding: 'not_searched' };
  if (trouble.checks.length === 0) {
    const [suspect, ...others] = suspectsFor(ctx, trouble);
    return suspect && others.length === 0 ? blame(ctx, trouble, suspect) : [closed];
  }
  const blocker = failedRestart(trouble.checks, ledger.length);
  return [
    closed,
    { type: 'rewound' },
    ...ledger.map(({ attempt }): Event => ({ type: 'released', attempt, reason: blocker.reason })),
    { type: 'blocked', blocker, items: [...new Set(ledger.filter(({ repairs }) => !repairs).map(({ item }) => item))] },
    { type: 'proof_deferred', reason: 'No change was kept' },
  ];
}

/**
 * A probe costs a restart, so likely suspects are replayed first, on their own: changes that touched something which
 * the symptoms point to, then those that no upstream author has tested, then those of a victim's family. Within a bad set,
 * it looks for the first bad prefix.
 */
function nextMove(ctx: Context, trouble: Probed): Move {
  const { state } = ctx;
  const ledger = [...state.ledger];
  const known = new Map(trouble.probes.map(({ attempts, bad }) => [attempts.join(), bad]));
  const isBad = (attempts: Attempt[]): boolean | undefined => known.get(tx.idsOf(attempts).join());
  const named = suspectsFor(ctx, trouble);
  const untested = ledger.filter(({ origin }) => origin === 'operator' || origin === 'model');
  const familyOf = (item: string): string | undefined => state.items.get(item)?.item.family;
  const kin = ledger.filter(({ item }) => trouble.victims.some((victim) => familyOf(victim) === familyOf(item)));
  const likely = [named, untested, kin].find(
    (set) => set.length > 0 && 2 * set.length <= ledger.length && isBad(set) !== false,
  );
  if (likely && isBad(likely) === undefined) return { probe: likely };

  const pool = likely ?? ledger;
  let [good, bad] = [0, pool.length];
  while (bad - good > 1) {
    const prefix = pool.slice(0, (good + bad) >> 1);
    if (isBad(prefix) === undefined) return { probe: prefix };
    if (isBad(prefix)) bad = prefix.length;
    else good = prefix.length;
  }
  // Both ends were only assumed: that these changes bring the trouble back, and that it is absent without them.
  if (isBad(pool.slice(0, bad)) === undefined) return { probe: pool.slice(0, bad) };
  if (!isBad(pool.slice(0, bad))) return { finding: 'not_reproduced' };
  const culprit = pool[bad - 1];
  if (culprit && [...known.values()].includes(false)) return { culprit };
  return isBad([]) ? { finding: 'there_before' } : { probe: [] };
}

/** Whether the trouble comes back with these changes alone. It gives up at a sign of use, since it needs a restart. */
async function probe(ctx: Context, { victims, inDays }: Trouble, attempts: Attempt[]): Promise<boolean | undefined> {
  await restore(ctx, ctx.state.proven?.checkpoint);
  if (ctx.inService) return undefined;
  if (attempts.length > 0) await tx.apply(ctx, attempts);
  if (await isInService(ctx)) return undefined;
  await ctx.workspace.checkpoint.confirm?.(ctx.signal);
  if ((await restart(ctx)).length > 0) return true;
  if (inDays) {
    const checks = (await ordinaryDays(ctx, []))?.checks ?? [];
    ctx.append({ type: 'checked', when: 'after', checks });
    return failing(checks).length > 0;
  }
  if (victims.length === 0) return false;
  const { grades } = await tx.grade(ctx, victims, []);
  return grades.some(({ item, verdict }) => victims.includes(item) && (verdict === 'fail' || verdict === 'pending'));
}

function blame(ctx: Context, { checks, victims, diagnostics, inDays }: Trouble, { attempt, item }: Attempt): Event[] {
  const sick = checks.length > 0;
  const when = inDays ? 'in ordinary days on the clone' : 'after a restart';
  const reason = sick ? `It failed ${when}: ${describeChecks(checks)}` : `It broke ${diagnostics}`;
  const events: Event[] = [
    { type: 'failed', attempt, triage: sick ? 'health_failure' : 'regression', reason, checks, victims, diagnostics },
    { type: 'trouble_closed', finding: 'culprit' },
  ];
  if (!checks.some(({ status }) => status === 'critical')) return events;
  return [...events, { type: 'blocked', blocker: criticalSign(recordOf(ctx.state, item), reason), items: [] }];
}

/**
 * Rewinds, so that the others are replayed without these. In service that would cost every other change its reboot,
 * and the target is healthy, so these stay where they are.
 */
async function cannotWithdraw(ctx: Context, condemned: Attempt[]): Promise<void> {
  if (!(await isInService(ctx))) return ctx.append({ type: 'rewound' });
  await tx.restoreHead(ctx);
  const names = condemned.map(({ item }) => recordOf(ctx.state, item).item.name).join(', ');
  const detail = `These changes failed their proof, could not be taken out from under the others, and are still in place: ${names}`;
  const grading = { items: [], grades: [], artifacts: {} };
  ctx.append(
    { type: 'withdrawn', attempts: tx.idsOf(condemned), checkpoint: await tx.save(ctx), grading, stay: true },
    { type: 'warned', check: { name: `proof of ${names}`, status: 'warning', detail } },
    ...condemned
      .filter(({ repairs }) => !repairs)
      .map((attempt): Event => ({
        type: 'blocked',
        blocker: leftInPlace(recordOf(ctx.state, attempt.item), attempt),
        items: [attempt.item],
      })),
  );
}

/** Takes the condemned changes back. */
export async function withdraw(ctx: Context): Promise<void> {
  const { state } = ctx;
  const condemned = [...state.ledger].filter((attempt) => state.condemned.has(attempt)).reverse();
  await tx.begin(ctx, 'withdrawal', condemned);
  const touched = tx.touchedBy(condemned);
  for (const attempt of condemned) {
    const result = await tx.takeBack(ctx, attempt);
    if (!('applied' in result)) return cannotWithdraw(ctx, condemned);
    touched.push(...result.applied.resources);
  }
  if ((await tx.health(ctx, 'after')).length > 0) return cannotWithdraw(ctx, condemned);

  const grading = await tx.grade(ctx, [...new Set(condemned.map(({ item }) => item))], [...new Set(touched)]);
  // An item that passed only through a condemned change is open again, which is no harm.
  const harmed = regressions(state, grading, condemned).some(
    ({ item }) => state.items.get(item)?.fix ?? passes(state.proven?.grades.get(item)?.verdict),
  );
  if (harmed) return cannotWithdraw(ctx, condemned);
  ctx.append({ type: 'withdrawn', attempts: tx.idsOf(condemned), checkpoint: await tx.save(ctx), grading });
}
