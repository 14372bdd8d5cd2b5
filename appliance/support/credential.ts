/** Under a systemd unit, a secret is read from the copy that LoadCredential made of it. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sha256 } from './digest.js';

/** `file` is absolute. The digest keeps apart files of one name in different folders. */
export function credentialName(file: string): string {
  return `${sha256(file).slice(0, 12)}-${basename(file)
    .replace(/[^\w.-]/g, '_')
    .slice(0, 100)}`;
}

export function credentialOr(file: string): string {
  const folder = process.env.CREDENTIALS_DIRECTORY;
  const copy = folder && join(folder, credentialName(file));
  return copy && existsSync(copy) ? copy : file;
}
