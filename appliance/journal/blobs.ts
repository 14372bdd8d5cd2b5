import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sha256 } from '../support/digest.js';
import { replaceFile } from '../support/files.js';
import { messageOf, Refusal } from '../errors.js';
import type { Blobs } from '../skill.js';

/** Each blob is a gzip file, named by the SHA-256 of what it holds. */
export const blobFile = (folder: string, digest: string): string => join(folder, `${digest}.gz`);

export function openBlobs(folder: string): Blobs {
  const fileOf = (digest: string): string => blobFile(folder, digest);
  return {
    put(data) {
      const digest = sha256(data);
      if (!existsSync(fileOf(digest))) replaceFile(fileOf(digest), gzipSync(data, { level: 1 }));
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
