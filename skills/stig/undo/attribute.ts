/** Gives each difference that a look at the server has found to the change whose footprint holds it, or to nobody. */
import { linesOf, script } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import type { Did, Footprint } from './footprint.js';
import { type SystemDelta, BUSY } from './inventory.js';
import { whole } from './listing.js';
import {
  type ChangeRecord,
  type FileDelta,
  type OtherDelta,
  changedPackages,
  resourcesOf,
  sameContent,
} from './record.js';

const FOLLOWERS = `${script(import.meta.url, 'followers.sh')}\nfollowers "$@"`;

export interface Member {
  footprint: Footprint;
  record: ChangeRecord;
  /** The guest's time just after it ran. */
  endedAt: number;
  /** The resources that changed while it ran, and are not its to take back. */
  others: string[];
}

type Found = Pick<ChangeRecord, 'files' | 'others'>;

function did({ before, after }: FileDelta | OtherDelta): Did {
  if (before === undefined || after === undefined) return before === undefined ? 'made' : 'removed';
  return typeof before === 'object' && typeof after === 'object' && sameContent(before, after) ? 'rights' : 'changed';
}

/** The part of a file's change that lies in the footprint. One may have set the mode while another edited the file. */
function partOf(footprint: Footprint, delta: FileDelta): FileDelta | undefined {
  const { path, before, after } = delta;
  if (footprint.has(did(delta), `file:${path}`)) return delta;
  if (!before || !after || !footprint.has('rights', `file:${path}`)) return undefined;
  const { mode, owner } = before;
  return mode === after.mode && owner === after.owner ? undefined : { path, before: { ...after, mode, owner }, after };
}

/** A package database that was written with no package changed is no sign of who wrote it, and is never put back. */
const holds = (footprint: Footprint, delta: OtherDelta): boolean =>
  footprint.has(did(delta), delta.resource) || delta.resource === 'packages:database';

/** For what changed while this member alone was running. */
export async function claim(member: Member, found: Found, guest: Guest, signal: AbortSignal): Promise<void> {
  const { footprint, record } = member;
  const own = (): Found => ({
    files: found.files.flatMap((delta) => partOf(footprint, delta) ?? []),
    others: found.others.filter((delta) => holds(footprint, delta)),
  });
  let mine = own();
  if (resourcesOf(mine).length < resourcesOf(found).length) {
    const packages = mine.others.flatMap((delta) =>
      delta.resource.startsWith('package:') ? `${did(delta)} ${delta.resource}` : [],
    );
    const args = [...[...footprint.lines].filter((line) => line.startsWith('names ')), ...packages];
    footprint.add(linesOf(await whole(guest, { script: FOLLOWERS, args }, signal)));
    mine = own();
  }
  record.files.push(...mine.files);
  record.others.push(...mine.others);
  const taken = new Set(resourcesOf(mine));
  member.others.push(...resourcesOf(found).filter((resource) => !taken.has(resource)));
}

/** A package's own files go back with the package, and a new log or upload is never deleted. */
function canTakeBack({ record }: Member, delta: FileDelta): boolean {
  if (did(delta) === 'rights') return true;
  return BUSY.test(delta.path) ? delta.after?.type !== 'f' || delta.before !== undefined : !changedPackages(record);
}

/**
 * For what one look at the system found after a whole batch. Where several members can have done a thing, it is marked as
 * shared in each. What changed before `startedAt` is nobody's.
 */
export function attribute(
  members: Member[],
  found: { files: SystemDelta[]; others: OtherDelta[] },
  startedAt: number,
): void {
  const clockWentBack = members.some(({ endedAt }) => endedAt < startedAt);
  for (const { changedAt, ...delta } of found.files) {
    if (changedAt !== undefined && changedAt < startedAt && !clockWentBack) continue;
    const resource = `file:${delta.path}`;
    // A file's change time says who was running when it last changed. An earlier member that names it may have too.
    const last = members.find(({ endedAt }) => changedAt !== undefined && changedAt <= endedAt);
    const able = members
      .slice(0, last ? members.indexOf(last) + 1 : undefined)
      .filter((member) => partOf(member.footprint, delta) && canTakeBack(member, delta));
    const owners =
      last && able.includes(last)
        ? able.filter((one) => one === last || one.footprint.names(did(delta), resource))
        : able;
    const marks = { ...(!delta.before && { made: true }), ...(owners.length > 1 && { shared: true }) };
    for (const { record, footprint } of owners) record.files.push({ ...delta, ...partOf(footprint, delta), ...marks });
    // A rule may judge a log that has just begun.
    if (owners.length === 0 && last && !delta.before && delta.path.startsWith('/var/log/')) last.others.push(resource);
  }
  for (const delta of found.others) {
    const owners = members.filter(({ footprint }) => holds(footprint, delta));
    for (const { record } of owners) record.others.push(owners.length > 1 ? { ...delta, shared: true } : delta);
  }
}
