/** Works out the operations that take changes back from the guest as it is now, and leave others' work. It does no I/O. */
import { groupBy } from '../../../appliance/sdk.js';
import type { FileState } from '../host/ssh/file-state.js';
import type { Images } from './images.js';
import type { Inventory } from './inventory.js';
import type { Operation } from './operations.js';
import {
  type ChangeRecord,
  type FileDelta,
  type OtherDelta,
  changedPackages,
  combine,
  sameContent,
  sameState,
} from './record.js';
import { unpatch } from './unpatch.js';

type Guest = Pick<Inventory, 'file' | 'value'>;
type Versions = Pick<Images, 'get' | 'hold'>;

/** A file's state on the way back. With `overrules`, it takes the place of someone's edit to the very same lines. */
type Earlier = (FileState & { overrules?: Buffer }) | undefined;

const LOST = Symbol('no earlier version can be made');

/** Latin-1 keeps every byte as it is. */
function unpatched(...texts: (Buffer | undefined)[]): Buffer | undefined {
  const [before, after, now] = texts.map((text) => text?.toString('latin1'));
  const text =
    before === undefined || after === undefined || now === undefined ? undefined : unpatch(before, after, now);
  return text === undefined ? undefined : Buffer.from(text, 'latin1');
}

/** The file without this one change. */
function without(
  { before, after, made }: FileDelta,
  now: Earlier,
  images: Versions,
  insist: boolean,
): Earlier | typeof LOST {
  if (sameState(now, before)) return now;
  const untouched = now && after ? sameContent(now, after) : now === after;
  if (!before) {
    if (!now || (now.type === 'f' && now.digest === undefined && !made)) return now;
    if (untouched) return undefined;
  }
  // Whoever removed the file, or made a new one in its place, has left nothing of the change.
  if (!now && after) return now;
  if (!now || !after) return untouched || insist ? before : LOST;
  // A mode or an owner that someone has set since stays.
  const rights = (key: 'mode' | 'owner'): string => (now[key] === after[key] ? (before ?? now) : now)[key];
  const kept = { mode: rights('mode'), owner: rights('owner') };
  if (before && sameContent(before, after)) return { ...now, ...kept };
  if (before && (untouched || sameContent(before, now))) return { ...before, ...kept };
  const [old, ours, present] = [before, after, now].map((side) =>
    side ? images.get(side.digest, side.kept) : Buffer.alloc(0),
  );
  const merged = unpatched(old, ours, present);
  if (merged) return { ...now, ...kept, digest: images.hold(merged), kept: false };
  return insist && before && ours ? { ...before, ...kept, overrules: ours } : LOST;
}

function fileOperations(resource: string, now: FileState | undefined, wanted: Earlier, images: Versions): Operation[] {
  if (sameState(now, wanted)) return [];
  const expected = images.get(now?.digest);
  if (!wanted) return [{ verb: 'remove', resource, expected }];
  const { mode, owner, label } = wanted;
  if (now && sameContent(now, wanted)) return [{ verb: 'own', resource, mode, owner }];
  const first: Operation[] = now && (now.type === 'd') !== (wanted.type === 'd') ? [{ verb: 'remove', resource }] : [];
  if (wanted.type === 'd') return [...first, { verb: 'directory', resource, mode, owner, label }];
  if (wanted.type === 'l') return [...first, { verb: 'link', resource, mode, owner, payload: wanted.link }];
  const payload = wanted.type === 'f' ? images.get(wanted.digest, wanted.kept) : undefined;
  if (!payload) return [{ verb: 'lost', resource }];
  return [...first, { verb: 'write', resource, mode, owner, payload, expected: wanted.overrules ?? expected, label }];
}

function otherOperation({ resource, before, after }: OtherDelta, now: string | undefined): Operation | undefined {
  const kind = resource.slice(0, resource.indexOf(':'));
  if (now === before || (before === after && kind !== 'unit')) return undefined;
  switch (kind) {
    case 'package':
      if (before === undefined) return { verb: 'uninstall', resource };
      // One that is half removed has its version, and then its state.
      if (now === undefined || now.startsWith(`${before} (`)) return { verb: 'install', resource };
      return after === undefined ? undefined : { verb: 'lost', resource };
    case 'unit':
      if (before === undefined) return after === undefined ? undefined : { verb: 'stop', resource };
      return { verb: after === undefined ? 'start' : 'restart', resource };
    case 'sysctl':
      return now === after ? { verb: 'sysctl', resource, payload: before } : undefined;
    case 'mount':
      if (now === undefined && after !== undefined) return undefined;
      return before && after ? { verb: 'remount', resource, payload: before } : { verb: 'lost', resource };
    case 'kernel': {
      const [old, ours, present] = [before, after, now].map((text) => Buffer.from(`${text ?? ''}\n`));
      const payload = before && now !== after ? (unpatched(old, ours, present) ?? old) : old;
      if (payload?.toString().trim() === now) return undefined;
      return before ? { verb: 'state', resource, payload, expected: present } : { verb: 'clear', resource };
    }
    case 'module':
    case 'packages':
      return undefined;
    default:
      return { verb: 'lost', resource };
  }
}

/**
 * The records are oldest first. With `insist`, the server must get well again at any price: where someone has since edited the
 * very lines that a change wrote, their edit gives way, and the engine keeps a copy and names it.
 */
export function reverse(records: ChangeRecord[], guest: Guest, images: Versions, insist = false): Operation[] {
  const operations = combine(records).others.flatMap(
    (delta) => otherOperation(delta, guest.value(delta.resource)) ?? [],
  );
  // Removing a package takes its files along, and with them any later edit.
  const packaged = new Set(
    records.filter(changedPackages).flatMap(({ files }) => files.filter(({ before }) => !before)),
  );
  for (const [path, deltas] of groupBy(
    records.flatMap(({ files }) => files),
    (delta) => delta.path,
  )) {
    const now = guest.file(path);
    let wanted: Earlier | typeof LOST = now;
    for (const delta of deltas.toReversed()) {
      if (wanted === LOST) break;
      const edited: boolean =
        packaged.has(delta) && wanted?.digest !== undefined && wanted.digest !== delta.after?.digest;
      wanted = edited ? (insist ? undefined : LOST) : without(delta, wanted, images, insist);
    }
    const resource = `file:${path}`;
    operations.push(
      ...(wanted === LOST ? [{ verb: 'lost' as const, resource }] : fileOperations(resource, now, wanted, images)),
    );
  }
  // What lies in a folder is removed before the folder, and made after it.
  const depth = ({ verb, resource }: Operation): number => (verb === 'remove' ? -resource.length : resource.length);
  return operations.sort((a, b) => depth(a) - depth(b));
}

export const lostAmong = (operations: Operation[]): string[] =>
  operations.flatMap(({ verb, resource }) => (verb === 'lost' ? resource : []));
