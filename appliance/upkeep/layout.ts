/** The layout of a backup, which its writer and its reader share. It is a gzipped tar. */
import { createHash } from 'node:crypto';
import { z } from 'zod';

/** The last file of the archive. */
export const MANIFEST = 'backup.json';
/** Wherever the config has them. */
export const ANSWERS = 'answers.yaml';
/** What it holds of the state folder. A journal comes before its blobs and the memory, which are written before it names them. */
export const PARTS = ['targets', 'keys', 'memory.db', 'tokens.db'];

export const manifestSchema = z.object({
  version: z.literal(1),
  created: z.number(),
  /** SHA-256 by path. */
  files: z.record(z.string(), z.string()),
});

export type Manifest = z.output<typeof manifestSchema>;

/** Passes the bytes on, and notes their digest under this name. */
export function noting(
  files: Manifest['files'],
  name: string,
): (source: AsyncIterable<Buffer>) => AsyncGenerator<Buffer> {
  return async function* (source) {
    const hash = createHash('sha256');
    for await (const chunk of source) {
      hash.update(chunk);
      yield chunk;
    }
    files[name] = hash.digest('hex');
  };
}
