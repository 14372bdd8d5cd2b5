import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sha256 } from '../support/digest.js';
import { messageOf, Refusal } from '../errors.js';
import type { Blobs } from '../skill.js';

/** Each blob is a gzip file, named by the SHA-256 of what it holds. */
export const blobFile = (folder: string, digest: string): string => join(folder, `${digest}.gz`);

export function openBlobs(folder: string): Blobs {
  const fileOf = (digest: string): string => blobFile(folder, digest);
  return {
    put(data) {
      const digest = sha256(data);
      if (existsSync(fileOf(digest))) return digest;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const draft = `${fileOf(digest)}.${process.pid}`;
      writeFileSync(draft, gzipSync(data, { level: 1 }), { mode: 0o600, flush: true });
      renameSync(draft, fileOf(digest));
      return digest;
    },
    get(digest) {
      try {
        if (!/^[0-9a-f]{64}$/.test(digest)) throw new Error('that is no digest');
        const data = gunzipSync(readFileSync(fileOf(digest)));
        if (sha256(data) !== digest) throw new Error('its content has changed');
        return data;
      } catch (error) {
        throw new Refusal(`Cannot read blob ${digest}: ${messageOf(error)}.`, `Restore ${folder} from a backup.`);
      }
    },
  };
}
