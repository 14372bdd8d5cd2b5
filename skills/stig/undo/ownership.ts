/**
 * Tells what a change did from what the application did while it ran. Linux does not say who made a file, so the
 * question is whether the change can account for it. What it cannot account for is never deleted.
 */
import { posix } from 'node:path';
import { SUBSYSTEMS } from '../subsystems/index.js';
import { BUSY } from './inventory.js';
import { type FileDelta, sameContent } from './record.js';

/** Only packages and administrators write here. */
const SYSTEM = /^\/(?:boot|var\/lib\/aide|(?:usr\/)?(?:s?bin|lib(?:32|64|exec)?))\//;

export interface Doer {
  /** Its script or plan. */
  text: string;
  changedPackages: boolean;
}

export const wordsOf = (text: string): string[] => text.split(/[\s"';:=<>|(),]+/);

export const namesExactly = (text: string, path: string): boolean => wordsOf(text).includes(path);

function names({ text }: Doer, path: string): boolean {
  return wordsOf(text).some((word) => word === path || word.startsWith(`${path}/`));
}

const buildsNameIn = ({ text }: Doer, folder: string): boolean => text.replace(/["']/g, '').includes(`${folder}/$`);

/** For a file whose every version is kept. A script may build such a path, so naming its program or folder is enough. */
export function madeConfiguration(doer: Doer, { path, after }: FileDelta): boolean {
  if (doer.changedPackages || names(doer, path)) return true;
  if (!after?.owner.startsWith('0:')) return false;
  const program = /^\/etc\/([a-z\d]{3,})/i.exec(path)?.[1] ?? posix.basename(path);
  if (doer.text.includes(program) || buildsNameIn(doer, posix.dirname(path))) return true;
  return SUBSYSTEMS.some(({ owns }) => owns.test(`file:${path}`));
}

/** For any other file. A package's own files go back with the package, and a new log is evidence. */
export function changedElsewhere(doer: Doer, { path, before, after }: FileDelta): boolean {
  if (before && after && sameContent(before, after)) return true;
  if (!before && after?.type === 'f' && BUSY.test(path)) return false;
  return SYSTEM.test(path) ? !doer.changedPackages : names(doer, path);
}
