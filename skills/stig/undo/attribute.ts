import { type SystemDelta, BUSY } from './inventory.js';
import { type Doer, changedElsewhere, madeConfiguration, namesExactly } from './ownership.js';
import type { ChangeRecord, OtherDelta } from './record.js';

export interface Member {
  record: ChangeRecord;
  /** The guest's time just after it ran. */
  endedAt: number;
  /** Its script or plan. */
  text: string;
  /** Files that appeared while it ran, and that it cannot account for. */
  foreign: string[];
  /** Logs that began while it ran. They are not its to take back, but a rule may judge them. */
  logs: string[];
}

/** What can reach into the kernel, directly or through a service that it starts. */
const REACHES_KERNEL = /sysctl|\/proc\/sys|modprobe|auditctl|augenrules|ufw|firewall|\bnft|ip6?tables/;

const changedPackages = ({ record }: Member): boolean =>
  record.others.some(({ resource }) => resource.startsWith('package:'));

/** Its unit counts as started some seconds before it has loaded its rules. */
const startedFirewalld = ({ record }: Member): boolean =>
  record.others.some(({ resource }) => resource === 'unit:firewalld.service');

const doerOf = (member: Member): Doer => ({ text: member.text, changedPackages: changedPackages(member) });

/** Looking at the kernel takes a second or two, so it follows only the members that may have changed it. */
export function mayChangeKernel({ text, record }: Member): boolean {
  return REACHES_KERNEL.test(text.replace(/^Kernel parameter /m, 'sysctl ')) || record.others.length > 0;
}

/** Takes out of a member's record the new configuration files that someone else made while it ran. */
export function dropForeignFiles(member: Member): void {
  const { record } = member;
  const foreign = record.files.filter((delta) => !delta.before && !madeConfiguration(doerOf(member), delta));
  member.foreign.push(...foreign.map(({ path }) => path));
  record.files = record.files.filter((delta) => !foreign.includes(delta));
}

/** Who can have changed a file. Its change time names the last who did, and an earlier one that names it may have too. */
function suspects(members: Member[], { path, changedAt }: SystemDelta): Member[] {
  const last = members.findIndex(({ endedAt }) => changedAt !== undefined && changedAt <= endedAt);
  if (last >= 0) return members.filter((one, at) => at === last || (at < last && namesExactly(one.text, path)));
  // What changed after the last member ended was the system's own doing, such as a new log file.
  if (changedAt !== undefined && path.startsWith('/var/')) return [];
  const name = path.slice(path.lastIndexOf('/') + 1);
  const likely = members.filter((one) => changedPackages(one) || one.text.includes(name));
  return likely.length > 0 ? likely : members;
}

/**
 * Adds what one look at the system found after a batch to the record of the member that did it. Where several could have,
 * it is marked as shared in each. What changed before `startedAt` is nobody's.
 */
export function attribute(
  members: Member[],
  found: { files: SystemDelta[]; others: OtherDelta[] },
  startedAt: number,
): void {
  const clockWentBack = members.some(({ endedAt }) => endedAt < startedAt);
  for (const { changedAt, ...delta } of found.files) {
    if (changedAt !== undefined && changedAt < startedAt && !clockWentBack) continue;
    const possible = suspects(members, { ...delta, changedAt });
    const owners = possible.filter((member) => changedElsewhere(doerOf(member), delta));
    const marks = { ...(!delta.before && { made: true }), ...(owners.length > 1 && { shared: true }) };
    for (const member of possible) {
      if (owners.includes(member)) member.record.files.push({ ...delta, ...marks });
      else if (!delta.before && delta.path.startsWith('/var/log/')) member.logs.push(delta.path);
      else if (!delta.before && !changedPackages(member) && !BUSY.test(delta.path)) member.foreign.push(delta.path);
    }
  }
  for (const delta of found.others) {
    const starters = delta.resource === 'kernel:firewall' ? members.filter(startedFirewalld) : [];
    const owners = starters.length > 0 ? starters : members;
    for (const { record } of owners) record.others.push(owners.length > 1 ? { ...delta, shared: true } : delta);
  }
}
