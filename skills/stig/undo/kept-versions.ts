import type { Blobs } from '../../../appliance/sdk.js';
import { loadRecord } from './record.js';

/** The blobs that hold the versions of the files in a change's record. */
export function keptVersions(blobs: Blobs, undo: string): string[] {
  return loadRecord(blobs, undo)
    .files.flatMap(({ before, after }) => [before, after])
    .flatMap((image) => (image?.kept && image.digest) || []);
}
