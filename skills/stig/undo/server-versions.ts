/** The versions of files that hold a secret. They stay on the server, which has the secret anyway. */
import { gunzipSync, gzipSync } from 'node:zlib';
import { Outage } from '../../../appliance/sdk.js';
import { archiveOf } from '../host/ssh/archive.js';
import { outputOf, script } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import { fetchFiles } from './listing.js';

const FOLDER = '/var/lib/stigwright-undo';
const KEEP = script(import.meta.url, 'keep-versions.sh');

export async function keepOnServer(guest: Guest, versions: Map<string, Buffer>, signal: AbortSignal): Promise<void> {
  if (versions.size === 0) return;
  const input = await archiveOf(Object.fromEntries([...versions].map(([id, data]) => [`${id}.gz`, gzipSync(data)])));
  const outcome = await guest.run({ script: KEEP, args: [FOLDER], input, seconds: 120 }, signal);
  if (outcome.code === 0 && !outcome.stopped) return;
  throw new Outage('ssh', `What an undo would need cannot be written to ${FOLDER} on the server: ${outputOf(outcome)}`);
}

/** One that is gone, or that fails gzip's checksum, is left out, and the undo that needs it is refused. */
export async function fetchFromServer(guest: Guest, ids: string[], signal: AbortSignal): Promise<Map<string, Buffer>> {
  const pathOf = (id: string): string => `${FOLDER}/${id}.gz`;
  const files = await fetchFiles(guest, ids.map(pathOf), signal);
  return new Map(
    ids.flatMap((id) => {
      const packed = files.get(pathOf(id));
      try {
        return packed?.length ? [[id, gunzipSync(packed)] as const] : [];
      } catch {
        return [];
      }
    }),
  );
}
