/**
 * The one way in which a file is written: whole or not at all, and private unless its owner said otherwise.
 * write-file-atomic and atomically overlook a short write, so on a disk that fills they put half a file in place.
 */
import { randomUUID } from 'node:crypto';
import {
  type Stats,
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const PRIVATE_FILE = 0o600;

/** Through links, also for a path that does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

export function makeFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Makes the names in a folder outlive a power cut, on the file systems that can. */
export function syncFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // Some network file systems sync no folder, and a drop box cannot be opened.
  }
}

/** Rights that were given to one group must not pass to another. */
function inherit(draft: string, { uid, gid, mode }: Stats, mask: number): void {
  const own = statSync(draft);
  try {
    if (own.uid !== uid || own.gid !== gid) chownSync(draft, process.getuid?.() === 0 ? uid : own.uid, gid);
  } catch {
    mask &= 0o700;
  }
  if ((own.mode & 0o777) !== (mode & mask)) chmodSync(draft, mode & mask);
}

/** Puts a finished draft in place. It gets the owner of the file that it replaces, and those of its rights that are in `mask`. */
export function putInPlace(draft: string, path: string, mask = 0o777): void {
  const there = statSync(path, { throwIfNoEntry: false });
  if (there?.isFile()) inherit(draft, there, mask);
  renameSync(draft, path);
  syncFolder(dirname(path));
}

export function writeDraft(draft: string, data: Buffer | string): void {
  makeFolder(dirname(draft));
  writeFileSync(draft, data, { mode: PRIVATE_FILE, flag: 'wx', flush: true });
}

/** Lends a name beside `path`, and removes whatever is left under it. */
export function withDraft(path: string, work: (draft: string) => void): void {
  const draft = join(dirname(path), `.stigwright-${randomUUID()}.part`);
  makeFolder(dirname(path));
  try {
    work(draft);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** For a file that the caller has the right to replace. Where it is a link, the link stays. */
export function replaceFile(file: string, data: Buffer | string): void {
  const path = realPath(file);
  withDraft(path, (draft) => {
    writeDraft(draft, data);
    putInPlace(draft, path);
  });
}
