/** Remembers what was written where, which alone tells an untouched output from one that a person has worked on. */
import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { sha256 } from '../support/digest.js';
import { replaceFile } from '../support/files.js';

/** In pieces, since a backup may be larger than the memory. */
export function digestOfFile(file: string): string {
  const [hash, piece, descriptor] = [createHash('sha256'), Buffer.alloc(2 ** 20), openSync(file, 'r')];
  try {
    for (let size; (size = readSync(descriptor, piece)) > 0;) hash.update(piece.subarray(0, size));
    return hash.digest('hex');
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Receipts are the user's, as the outputs are: `checklist` has no state folder, and `report` works with a read-only
 * one. An account with no home keeps them beside its outputs.
 */
function placesFor(path: string): string[] {
  const beside = join(dirname(path), `.${basename(path)}.stigwright`);
  try {
    const { XDG_STATE_HOME: given = '' } = process.env;
    const folder = isAbsolute(given) ? given : join(homedir(), '.local', 'state');
    return [join(folder, 'stigwright', 'written', sha256(path)), beside];
  } catch {
    return [beside];
  }
}

const lineOf = (kind: string, digest: string): string => `${digest} ${kind}\n`;

export function receiptsFor(path: string): string {
  const read = (place: string): string => {
    try {
      return readFileSync(place, 'utf8');
    } catch {
      return '';
    }
  };
  return placesFor(path).map(read).join('');
}

export function hasReceipt(path: string, kind: string, digest: string): boolean {
  return receiptsFor(path).includes(lineOf(kind, digest));
}

export function keepReceipt(path: string, kind: string, digests: string[]): void {
  let failure: unknown;
  for (const place of placesFor(path)) {
    try {
      return replaceFile(place, digests.map((digest) => lineOf(kind, digest)).join(''));
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
