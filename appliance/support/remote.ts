/** What the clients of other people's HTTP services share. */
import { readFileSync } from 'node:fs';
import { Refusal, messageOf } from '../errors.js';
import { credentialOr } from './credential.js';
import { decodeText } from './text.js';

/** `fetch` itself says only that it failed. */
export const causeOf = (error: unknown): string =>
  messageOf(error instanceof Error && error.cause ? error.cause : error);

/** In milliseconds. `Retry-After` holds seconds or a time. */
export function retryAfter(headers: Headers): number {
  const header = headers.get('retry-after') ?? '';
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? ms : 0;
}

/** The key or token in the file that this `setting` of this `table` names. */
export function readKey(file: string, setting: string, table: string): string {
  const cure = `Put the key, and nothing else, in the file that ${setting} under [${table}] names.`;
  let key: string;
  try {
    key = decodeText(readFileSync(credentialOr(file))).trim();
  } catch (error) {
    // The name is not quoted: it may be the key itself, pasted in the wrong place.
    throw new Refusal(`The ${setting} cannot be read (${(error as NodeJS.ErrnoException).code}).`, cure);
  }
  if (!/^[!-~]+$/.test(key)) throw new Refusal(`${file} does not hold one key on one line.`, cure);
  return key;
}
