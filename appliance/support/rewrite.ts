/** Gives a file that people also keep by hand a new content, and changes nothing else about it. */
import { chownSync, lstatSync, readlinkSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { replaceFile } from './files.js';

/** Where a path leads, also by a link to a file that is still to be made. */
export function behindLinks(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const linked = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return linked ? behindLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** A new file is private, and belongs to its folder's owner: one that was made under sudo must not lock the service out. */
export function rewrite(file: string, content: Buffer): void {
  const path = behindLinks(file);
  const old = statSync(path, { throwIfNoEntry: false });
  const user = process.getuid?.();
  // A rename would take the file from its owner, or part it from its other names.
  if (old && ((user !== 0 && user !== old.uid) || old.nlink > 1)) return writeFileSync(path, content, { flush: true });
  replaceFile(path, content);
  const { uid, gid } = statSync(dirname(path));
  if (!old && user === 0) chownSync(path, uid, gid);
}
