/** What a change holds: steps, a script, or the path of a script. */
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { Refusal, decodeText, messageOf } from '../../../appliance/sdk.js';
import { StepsBody } from '../subsystems/steps.js';

/** `Change.body` as journals and memory store it. A script that holds a secret is stored as a reference. */
export const changeBody = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('script'), script: z.string() }),
  z.object({ kind: z.literal('file'), path: z.string(), digest: z.string() }),
  StepsBody,
]);

export function readScript(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Refusal(`Cannot read the fix ${path}: ${messageOf(error)}`, 'Name a script that you may read.');
  }
  const notText = new Refusal(`The fix ${path} is not UTF-8 text.`, 'Save the script as UTF-8.');
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    throw notText;
  }
  if (text.trim() === '') throw new Refusal(`The fix ${path} is empty.`, 'Write the script, or remove the file.');
  if (text.includes('\0')) throw notText;
  return text;
}
