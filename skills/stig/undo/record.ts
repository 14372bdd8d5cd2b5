import { z } from 'zod';
import type { Blobs } from '../../../appliance/sdk.js';
import { type FileState, fileState } from '../host/ssh/file-state.js';

/** Another change of the batch may have done it, so it is never taken back with this one alone. */
const shared = z.boolean().optional();

/** Before and after, for all that one change did. An absent side did not exist. */
const record = z.object({
  version: z.literal(1),
  files: z.array(
    z.object({
      path: z.string(),
      before: fileState.optional(),
      after: fileState.optional(),
      /** The change is known to have made it. Release 8be866c also listed new files that the application made. */
      made: z.boolean().optional(),
      shared,
    }),
  ),
  /** Packages, units, mounts, modules, kernel settings, and `unlisted:` files, whose earlier state is not known. */
  others: z.array(
    z.object({ resource: z.string(), before: z.string().optional(), after: z.string().optional(), shared }),
  ),
});

export type ChangeRecord = z.output<typeof record>;
export type FileDelta = ChangeRecord['files'][number];
export type OtherDelta = ChangeRecord['others'][number];

export function sameContent(a: FileState, b: FileState): boolean {
  // A copy that the timer has put back has the size and the time that the file had, in another inode.
  const versionOf = ({ version }: FileState): string | undefined => version?.replace(/:\d+:/, ':');
  return (
    (['type', 'link', 'digest', 'onServer'] as const).every((key) => a[key] === b[key]) && versionOf(a) === versionOf(b)
  );
}

export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a && b ? sameContent(a, b) && a.mode === b.mode && a.owner === b.owner : a === b;
}

export function resourcesOf({ files, others }: Pick<ChangeRecord, 'files' | 'others'>): string[] {
  return [...files.map(({ path }) => `file:${path}`), ...others.map(({ resource }) => resource)];
}

export function changedPackages({ others }: ChangeRecord): boolean {
  return others.some(({ resource }) => resource.startsWith('package:'));
}

export function storeRecord(blobs: Blobs, change: ChangeRecord): string {
  return blobs.put(Buffer.from(JSON.stringify(change)));
}

export function loadRecord(blobs: Blobs, digest: string): ChangeRecord {
  return record.parse(JSON.parse(blobs.get(digest).toString()));
}

/** The net effect of these changes, oldest first. What they share goes back with all of them. */
export function combine(records: ChangeRecord[]): ChangeRecord {
  const files = new Map<string, FileDelta>();
  const others = new Map<string, OtherDelta>();
  for (const delta of records.flatMap((one) => one.files)) {
    const { before, made } = files.get(delta.path) ?? delta;
    files.set(delta.path, { ...delta, shared: false, before, made });
  }
  for (const delta of records.flatMap((one) => one.others)) {
    others.set(delta.resource, { ...delta, shared: false, before: (others.get(delta.resource) ?? delta).before });
  }
  return { version: 1, files: [...files.values()], others: [...others.values()] };
}
