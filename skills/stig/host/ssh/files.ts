/** Reads the guest's files in one round trip, since every process start is dear on an emulated processor. */
import { Outage } from '../../../../appliance/sdk.js';
import { script } from './scripts.js';
import type { Guest } from './types.js';

export interface GuestFile {
  path: string;
  /** Where symbolic links lead. */
  real: string;
  /** `other`: a folder, a device, a binary or a file of over a mebibyte. */
  kind: 'text' | 'absent' | 'other';
  bytes: Buffer;
}

const READ = script(import.meta.url, 'read.sh');

/** A path with `*` in it stands for the files that match. Files beyond 16 MiB in all are left out. */
export async function readFiles(guest: Guest, paths: string[], signal: AbortSignal): Promise<GuestFile[]> {
  if (paths.length === 0) return [];
  const command = { script: READ, args: paths, seconds: 120, maxBytes: 16 << 20 };
  const { code, stdout, stderr, truncated, stopped } = await guest.run(command, signal);
  if (!truncated && (code !== 0 || stopped)) {
    throw new Outage('ssh', `Could not read ${paths[0]} on the guest: ${stopped ?? stderr.toString().slice(0, 300)}`);
  }
  const fields = stdout.toString('latin1').split('\0');
  const field = (index: number): Buffer => Buffer.from(fields[index] ?? '', 'latin1');
  return Array.from({ length: Math.floor((fields.length - 1) / 4) }, (_, n) => ({
    path: field(4 * n).toString(),
    real: field(4 * n + 1).toString(),
    kind: field(4 * n + 2).toString() as GuestFile['kind'],
    bytes: field(4 * n + 3),
  }));
}

/** The texts of those that are text files, by path. */
export function textsIn(files: Iterable<GuestFile>): Map<string, string> {
  return new Map([...files].flatMap(({ path, kind, bytes }) => (kind === 'text' ? [[path, bytes.toString()]] : [])));
}
