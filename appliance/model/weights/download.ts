/** Downloads one pinned file. Until its digest is proven it is called NAME.part, and a later call goes on from there. */
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, statSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Refusal } from '../../errors.js';
import { causeOf } from '../../support/remote.js';
import { hashFile, rememberDigest } from './digest.js';
import { pinFlaw } from './find.js';
import type { Pinned } from './manifest.js';

export type OnBytes = (done: number) => void;

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

async function fetchRest(url: string, part: string, bytes: number, onBytes: OnBytes): Promise<void> {
  const have = sizeOf(part);
  const response = await fetch(url, { headers: have > 0 ? { range: `bytes=${have}-` } : {} });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw new Error(`HTTP ${response.status}`);
  }
  // A server that knows no ranges sends the whole file.
  let done = response.status === 206 ? have : 0;
  const out = createWriteStream(part, { flags: done > 0 ? 'r+' : 'w', start: done });
  async function* counted(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const data of body) {
      yield data;
      done += data.length;
      if (done > bytes) return;
      onBytes(done);
    }
  }
  await pipeline(counted(response.body), out);
}

function refuseFullDisk(folder: string, needed: number): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= needed) return;
  throw new Refusal(
    `${folder} has ${bavail * bsize} bytes free, and the download needs ${needed}.`,
    'Make room, or choose another place with folder under [model] or STIGWRIGHT_MODELS.',
  );
}

/** Gives `part` its final name if it is the pinned file. */
export async function promote(part: string, path: string, pin: Pinned): Promise<boolean> {
  if (sizeOf(part) !== pin.bytes || (await hashFile(part)) !== pin.sha256) return false;
  renameSync(part, path);
  await rememberDigest(path, pin.sha256);
  return true;
}

export async function download(url: string, path: string, pin: Pinned, onBytes: OnBytes): Promise<void> {
  if (existsSync(path) && (await pinFlaw(path, pin)) === undefined) return;
  const part = `${path}.part`;
  mkdirSync(dirname(path), { recursive: true });
  refuseFullDisk(dirname(path), pin.bytes - sizeOf(part));
  // A broken connection is taken up again for as long as each try gets further.
  for (let have = sizeOf(part); have < pin.bytes; have = sizeOf(part)) {
    const problem = await fetchRest(url, part, pin.bytes, onBytes).then(() => 'the server sent too little', causeOf);
    if (sizeOf(part) > have) continue;
    throw new Refusal(
      `Cannot download ${url}: ${problem}.`,
      `Pull again to go on from byte ${sizeOf(part)}, set HF_ENDPOINT to a mirror, or put the file at ${path} by hand.`,
    );
  }
  if (await promote(part, path, pin)) return;
  rmSync(part);
  throw new Refusal(
    `The download of ${url} does not have the SHA-256 ${pin.sha256}, and was deleted.`,
    'Pull again. If it happens again, the source or something on the way changes the file: do not use it.',
  );
}
