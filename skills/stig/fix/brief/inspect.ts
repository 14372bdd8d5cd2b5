/** The Worker's read-only look at the guest: a few fixed questions, never a command of its own. */
import { posix } from 'node:path';
import { z } from 'zod';
import { type Schema, isSecretFile } from '../../../../appliance/sdk.js';
import { readFiles } from '../../host/ssh/files.js';
import { script } from '../../host/ssh/scripts.js';
import type { Guest } from '../../host/ssh/types.js';
import { isComment, splitLines } from '../../subsystems/lines.js';
import { describeLeads, findLeads } from '../leads/leads.js';
import type { Site } from '../../subsystems/site.js';
import { clip, forPrompt } from '../prompt-text.js';

const KINDS = ['file', 'folder', 'package', 'service', 'sysctl', 'mentions'] as const;
const Request = z.strictObject({ look: z.enum(KINDS), at: z.string().regex(/^[\w/][\w/.+@:-]*$/) });

export const INSPECTION: Schema = {
  type: 'object',
  properties: { look: { enum: KINDS }, at: { type: 'string', minLength: 1, maxLength: 200 } },
};

/** Configuration lives here; homes, application data and /proc can hold anything. */
const READABLE = /^\/(etc|usr|lib|boot\/(grub2?|loader)|var\/spool\/cron|proc\/(sys|cmdline|mounts))(\/|$)/;
const MAX_ANSWER = 2000;

export async function inspect(guest: Guest, request: unknown, site: Site, signal: AbortSignal): Promise<string> {
  const parsed = Request.safeParse(request);
  if (!parsed.success) return `Ask with "look" (${KINDS.join(', ')}) and "at" (one absolute path or one name).`;
  const { look, at } = parsed.data;
  if ((look === 'file' || look === 'folder') && !at.startsWith('/')) return `${at} is not an absolute path.`;
  const answer = await (look === 'file'
    ? settingsIn(guest, posix.normalize(at), signal)
    : look === 'mentions'
      ? mentionsOf(guest, at, signal)
      : ask(guest, look, at, signal));
  return clip(forPrompt(answer, site), MAX_ANSWER);
}

async function settingsIn(guest: Guest, path: string, signal: AbortSignal): Promise<string> {
  const closed = (name: string): boolean => isSecretFile(name) || !READABLE.test(name);
  const [file] = closed(path) ? [] : await readFiles(guest, [path], signal);
  if (!file || closed(file.real)) return `${path} is not shown: only configuration files without secrets are.`;
  if (file.kind !== 'text') return `${path} ${file.kind === 'absent' ? 'does not exist' : 'is not a text file'}.`;
  const settings = splitLines(file.bytes.toString()).filter((line) => !isComment(line));
  return settings.join('\n') || `${path} holds only comments.`;
}

async function mentionsOf(guest: Guest, word: string, signal: AbortSignal): Promise<string> {
  const { leads, complaints } = await findLeads(guest, [word], signal);
  return describeLeads({ leads: leads.filter(({ path }) => READABLE.test(path)), complaints }) || 'Nothing was found.';
}

async function ask(guest: Guest, look: string, at: string, signal: AbortSignal): Promise<string> {
  const command = {
    script: script(import.meta.url, 'look.sh'),
    args: [look, at],
    seconds: 60,
    maxBytes: 2 * MAX_ANSWER,
  };
  const { stdout, stderr } = await guest.run(command, signal);
  return (stdout.toString() + stderr.toString()).trim() || 'Nothing was found.';
}
