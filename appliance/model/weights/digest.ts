/** Weights take up to a minute to hash, so the digest is kept beside them until the file changes. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';

export async function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const data of createReadStream(path, { highWaterMark: 1 << 22, signal })) hash.update(data as Buffer);
  return hash.digest('hex');
}

/** The inode is in it because a copy may keep the size and the time, and still be damaged on the way. */
async function stampOf(path: string): Promise<string> {
  const { size, mtimeNs, ino } = await stat(path, { bigint: true });
  return `v1 ${size} ${mtimeNs} ${ino} `;
}

/** Serves where the folder is read-only. */
const noted = new Map<string, string>();

async function note(path: string, line: string): Promise<void> {
  noted.set(path, line);
  // Without the note the file is only hashed again.
  await writeFile(`${path}.checked`, `${line}\n`).catch(() => undefined);
}

export async function rememberDigest(path: string, digest: string): Promise<void> {
  await note(path, (await stampOf(path)) + digest);
}

export async function digestOf(path: string, signal?: AbortSignal): Promise<string> {
  const stamp = await stampOf(path);
  const line = noted.get(path) ?? (await readFile(`${path}.checked`, 'utf8').catch(() => '')).trim();
  if (line.startsWith(stamp) && line.length === stamp.length + 64) return line.slice(stamp.length);
  const digest = await hashFile(path, signal);
  await note(path, stamp + digest);
  return digest;
}
