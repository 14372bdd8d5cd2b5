/** Works out the operations that take a change back from the guest as it is now. It does no I/O. */
import type { Images } from './images.js';
import type { Inventory } from './inventory.js';
import { type ChangeRecord, type FileDelta, type OtherDelta, sameContent, sameState } from './record.js';
import type { FileState } from '../host/ssh/file-state.js';
import { unpatch } from './unpatch.js';

/** One call of put-back.sh: verb, subject, mode, owner, payload. */
export type Operation = [string, string, string?, string?, string?];

export interface Reversal {
  operations: Operation[];
  blockedBy: string[];
}

type Guest = Pick<Inventory, 'file' | 'value'>;
type Versions = Pick<Images, 'get'>;

/** Packages add accounts that their files and logs go on needing after the package is gone. */
export const ACCOUNTS = /^\/etc\/(?:passwd|group|g?shadow|sub[ug]id)-?$/;

function earlierContent(
  { before, after }: FileDelta,
  now: FileState | undefined,
  images: Versions,
): Buffer | undefined {
  const content = (side: FileState | undefined): Buffer | undefined =>
    side ? images.get(side.digest, side.kept) : Buffer.alloc(0);
  if (now && after ? sameContent(now, after) : now === after) return content(before);
  if (!now || !after) return undefined;
  // Latin-1 keeps every byte as it is.
  const [old, made, current] = [before, after, now].map((side) => content(side)?.toString('latin1'));
  const text =
    old === undefined || made === undefined || current === undefined ? undefined : unpatch(old, made, current);
  return text === undefined ? undefined : Buffer.from(text, 'latin1');
}

function reverseFile(delta: FileDelta, now: FileState | undefined, images: Versions): Operation[] | undefined {
  const { path, before, after } = delta;
  if (sameState(now, before)) return [];
  if (!before && now?.type === 'f' && now.digest === undefined && !delta.made) return [];
  if (!before && now && after && sameContent(now, after)) return [['remove', path]];
  const base = before ?? now;
  if (!base) return [];
  // A mode or an owner that a later change set stays.
  const [mode, owner] = (['mode', 'owner'] as const).map((key) => (now && now[key] !== after?.[key] ? now : base)[key]);
  if (before && after && sameContent(before, after)) return now ? [['own', path, mode, owner]] : [];
  const replace: Operation[] = now && now.type !== base.type ? [['remove', path]] : [];
  const label: Operation[] = base.label ? [['label', path, '', '', base.label]] : [];
  if (base.type === 'd') return [...replace, ['directory', path, mode, owner], ...label];
  if (base.type === 'l') return [...replace, ['link', path, mode, owner, base.link], ...label];
  const content = base.type === 'f' ? earlierContent(delta, now, images) : undefined;
  return content && [...replace, ['write', path, mode, owner, content.toString('base64')], ...label];
}

function reverseOther({ resource, before, after }: OtherDelta, now: string | undefined): Operation[] | undefined {
  const [kind, name] = [resource.slice(0, resource.indexOf(':')), resource.slice(resource.indexOf(':') + 1)];
  if (now === before) return [];
  switch (kind) {
    case 'package':
      return before === undefined ? [['uninstall', name]] : after === undefined ? [['install', name]] : undefined;
    case 'unit':
      return before === undefined ? [['stop', name]] : [[after === undefined ? 'start' : 'restart', name]];
    case 'sysctl':
      return [['sysctl', name, '', '', before]];
    case 'module':
    case 'packages':
      return [];
    default:
      // Audit rules are loaded again from their files. A mount or a firewall cannot be put back piecemeal.
      return resource === 'kernel:audit' ? [] : undefined;
  }
}

/** What is not sure to work, and is worth a try where there is no snapshot to fall back on. */
function attemptOther({ resource, before, after }: OtherDelta): Operation[] | undefined {
  if (resource === 'kernel:firewall') return [[before ? 'firewall' : 'no-firewall', resource]];
  if (resource === 'kernel:selinux') return [['selinux', resource, '', '', before]];
  return resource.startsWith('mount:') && before && after
    ? [['remount', resource.slice('mount:'.length), '', '', before]]
    : undefined;
}

const ORDER = [
  'no-firewall',
  'stop',
  'uninstall',
  'install',
  'remove',
  'directory',
  'link',
  'write',
  'own',
  'label',
  'sysctl',
  'remount',
  'selinux',
  'firewall',
  'start',
  'restart',
];

export function reverse(record: ChangeRecord, guest: Guest, images: Versions, bestEffort = false): Reversal {
  const operations: Operation[] = [];
  const blockedBy: string[] = [];
  const take = (resource: string, found: Operation[] | undefined): number =>
    found ? operations.push(...found) : blockedBy.push(resource);
  const installed = record.others.some(
    ({ resource, before }) => resource.startsWith('package:') && before === undefined,
  );
  for (const delta of record.others) {
    const sure = delta.shared ? undefined : reverseOther(delta, guest.value(delta.resource));
    take(delta.resource, sure ?? (bestEffort ? attemptOther(delta) : undefined));
  }
  for (const delta of record.files) {
    const now = guest.file(delta.path);
    if (installed && ACCOUNTS.test(delta.path)) continue;
    // Removing a package takes its files along, and with them any later edit.
    const edited = installed && !delta.before && now?.digest !== undefined && !sameState(now, delta.after);
    take(`file:${delta.path}`, edited || delta.shared ? undefined : reverseFile(delta, now, images));
  }
  const depth = ([verb, path]: Operation): number => (verb === 'remove' ? -path.length : path.length);
  operations.sort((a, b) => ORDER.indexOf(a[0]) - ORDER.indexOf(b[0]) || depth(a) - depth(b));
  return { operations, blockedBy };
}
