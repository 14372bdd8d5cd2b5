/** Gives a file that people also keep by hand a new content, and changes nothing else about it. */
import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';

/** Where a path leads, also by a link to a file that is still to be made. */
export function behindLinks(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const linked = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return linked ? behindLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

function handedOver(file: string, { uid, gid }: { uid: number; gid: number }): boolean {
  try {
    chownSync(file, uid, gid);
    return true;
  } catch {
    return false;
  }
}

/** A new file is private, and belongs to its folder's owner: one that was made under sudo must not lock the service out. */
export function rewrite(file: string, content: Buffer): void {
  const path = behindLinks(file);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const old = statSync(path, { throwIfNoEntry: false });
  const draft = `${path}.${randomUUID()}.part`;
  try {
    writeFileSync(draft, content, { flag: 'wx', mode: 0o600, flush: true });
    const owned = handedOver(draft, old ?? statSync(dirname(path)));
    // A rename would take the file from its owner, or part it from its other names.
    if (old && (!owned || old.nlink > 1)) return writeFileSync(path, content, { flush: true });
    if (old) chmodSync(draft, old.mode & 0o777);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
