/** The ladder of `apply`, which has one rung: the change that was rehearsed and approved. */
import { someOf } from '../support/words.js';
import { Refusal } from '../errors.js';
import type { DecidedSet, Rehearsed, SetEntry } from '../journal/change-set.js';
import type { Blocker, RunOptions } from '../journal/events.js';
import { digestOf } from '../journal/fold/attempts.js';
import type { Attempt, ItemRecord } from '../journal/state.js';
import type { Appraisal, Grading, Item, Subject } from '../skill.js';
import { awaitsApply, irreversible, mustBeApproved, notApplied, rejection } from './blockers.js';
import type { Context } from './context.js';
import type { Ladder, Rung } from './ladder.js';
import { asRepeat } from './repeats.js';

const REHEARSE = 'Run `rehearse` for this target, and apply that set';

function isForPeople(set: DecidedSet, { item, changes }: SetEntry, approval: RunOptions['approval']): boolean {
  return changes.some(({ origin }) => set.held.has(item.id) || mustBeApproved(approval, origin));
}

/** Why an entry is held back. */
export function withheld(set: DecidedSet, entry: SetEntry, approval: RunOptions['approval']): string | undefined {
  const decision = set.decisions.get(entry.item.id);
  if (decision) return decision.approved ? undefined : rejection(decision);
  return isForPeople(set, entry, approval) ? 'It is not approved' : undefined;
}

export class Script implements Ladder {
  readonly ownApprovals = true;
  private readonly entries: Map<string, SetEntry>;
  /** Every version of each resource that the rehearsal saw. */
  private readonly versions = new Map<string, string[]>();

  /** `latest` gives the set as it is decided by now, since people may go on deciding while it is applied. */
  constructor(
    private readonly first: DecidedSet,
    private readonly approval: RunOptions['approval'],
    private readonly latest: () => DecidedSet | undefined = () => first,
  ) {
    const set = first;
    this.entries = new Map(set.entries.map((entry) => [entry.item.id, entry]));
    for (const [resource, seen] of set.entries.flatMap(({ changes }) =>
      changes.flatMap((one) => [one.versions, one.brought ?? {}].flatMap((some) => Object.entries(some))),
    )) {
      this.versions.set(resource, [...(this.versions.get(resource) ?? []), ...seen]);
    }
  }

  private get set(): DecidedSet {
    const latest = this.latest();
    return latest?.id === this.first.id ? latest : this.first;
  }

  requireLike({ label, environment }: Subject): void {
    if (environment === this.set.subject.environment) return;
    throw new Refusal(
      `The change set was rehearsed on ${this.set.subject.environment}, and ${label} is ${environment}.`,
      `${REHEARSE}.`,
    );
  }

  /** Items are worked on in the rehearsal's order. Those with no change come last. */
  staged(grading: Grading): Grading {
    const last = Math.max(0, ...this.set.entries.flatMap(({ changes }) => changes.map(({ wave }) => wave))) + 1;
    const stageOf = ({ id }: Item): number => this.entries.get(id)?.changes[0]?.wave ?? last;
    return { ...grading, items: grading.items.map((item) => ({ ...item, stage: stageOf(item) })) };
  }

  sorted(batch: Attempt[]): Attempt[] {
    const order = ({ item }: Attempt): number => this.entries.get(item)?.changes[0]?.order ?? 0;
    return batch.toSorted((a, b) => order(a) - order(b));
  }

  ready(_ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
    return Promise.resolve(this.untried(record)[0]);
  }

  /** The item's changes that may be applied and have not failed here. */
  private untried({ item, budget }: ItemRecord): Rehearsed[] {
    const entry = this.entries.get(item.id);
    if (entry?.item.revision !== item.revision || withheld(this.set, entry, this.approval)) return [];
    return entry.changes.filter(({ change }) => !budget.tried.has(digestOf(change)));
  }

  async next(ctx: Context, record: ItemRecord): Promise<Rung | Blocker> {
    const [rehearsed] = this.untried(record);
    return rehearsed ? this.fitted(ctx, record, rehearsed) : this.whyNone(record);
  }

  async repair(ctx: Context, record: ItemRecord): Promise<Rung | undefined> {
    const rehearsed = this.untried(record).at(-1);
    const next = rehearsed && (await this.fitted(ctx, record, rehearsed));
    return next && 'change' in next ? next : undefined;
  }

  private async fitted(ctx: Context, record: ItemRecord, rehearsed: Rehearsed): Promise<Rung | Blocker> {
    const { queue } = ctx.workspace;
    const { origin, change } = rehearsed;
    if (rehearsed.irreversible && !ctx.options.irreversible) return irreversible(record, rehearsed.irreversible);
    const versions: Appraisal['versions'] = Object.fromEntries(
      Object.keys(rehearsed.versions).map((resource) => [resource, this.versions.get(resource) ?? []]),
    );
    const misfits = (await queue.misfits?.(change, versions, ctx.signal)) ?? [];
    if (misfits.length === 0) return { origin, change };

    const differs = `Its change was rehearsed on another version of ${someOf(misfits, 5)}`;
    const entry = this.entries.get(record.item.id);
    if (entry && isForPeople(this.set, entry, this.approval))
      return notApplied(record, { reason: `${differs}, and no other change is approved`, wake: REHEARSE });

    const brief = await ctx.freshBrief(record.item.id);
    const review =
      brief.derived === undefined ? undefined : await queue.review(record.item.id, brief.derived, ctx.signal, brief);
    if (review && 'change' in review && !asRepeat(ctx, record, review.change)) {
      const blind = await queue.misfits?.(review.change, versions, ctx.signal);
      if (blind?.length === 0) return { origin: 'derived', change: review.change };
    }
    return notApplied(record, {
      reason: `${differs}, and cannot be made by structure`,
      wake: REHEARSE,
    });
  }

  private whyNone(record: ItemRecord): Blocker {
    const { item, budget } = record;
    const entry = this.entries.get(item.id);
    const open = this.set.open.find(({ id }) => id === item.id);
    const held = entry && withheld(this.set, entry, this.approval);
    const because = (reason: string, wake = REHEARSE): Blocker => notApplied(record, { reason, wake });
    if (open) {
      const { reason, owner = 'operator', wake = 'Find a fix for it' } = open;
      return notApplied(record, {
        reason: `The rehearsal left it open: ${reason}`,
        owner,
        wake: `${wake.replace(/\.$/, '')}. Then rehearse again`,
      });
    }
    if (!entry) return because('The change set has nothing for it');
    if (entry.item.revision !== item.revision) return because('What it demands has changed since the rehearsal');
    if (held) return { ...awaitsApply(record, false), reason: held };
    if (entry.changes.length === 0)
      return because("In the rehearsal it passed through other items' changes, and here it does not");
    return because(
      `Its rehearsed change failed here, and was taken back: ${budget.failed?.failure?.reason ?? record.reason}`,
    );
  }
}
