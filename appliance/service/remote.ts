/** What the clients of other people's HTTP services share. */
import { readFileSync } from 'node:fs';
import { Refusal } from '../errors.js';
import { credentialOr } from '../support/credential.js';

/** In milliseconds. `Retry-After` holds seconds or a time. */
export function retryAfter(headers: Headers): number {
  const header = headers.get('retry-after') ?? '';
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? ms : 0;
}

/** The key or token in the file that this `setting` of this `table` names. */
export function readKey(file: string, setting: string, table: string): string {
  const cure = `Put the key, and nothing else, in the file that ${setting} under [${table}] names.`;
  let bytes: Buffer;
  try {
    bytes = readFileSync(credentialOr(file));
  } catch (error) {
    // The name is not quoted: it may be the key itself, pasted in the wrong place.
    throw new Refusal(`The ${setting} cannot be read (${(error as NodeJS.ErrnoException).code}).`, cure);
  }
  // A key is ASCII, so dropping byte-order marks and zero bytes reads UTF-16 too.
  const key = bytes
    .toString('latin1')
    .replace(/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/, '')
    .replaceAll('\0', '')
    .trim();
  if (!/^[!-~]+$/.test(key)) throw new Refusal(`${file} does not hold one key on one line.`, cure);
  return key;
}
