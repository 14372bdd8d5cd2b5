/** What the exported changes did to each file, on the VM where they were proven. */
import type { Attempt, Blobs } from '../../../../appliance/sdk.js';
import { type FileDelta, loadRecord } from '../../undo/record.js';
import type { FileState } from '../../host/ssh/file-state.js';
import { type Site, maskSite } from '../../subsystems/site.js';

export class History {
  private readonly files: Map<Attempt, FileDelta[]>;

  constructor(
    attempts: Attempt[],
    private readonly blobs: Blobs,
    readonly site: Site,
  ) {
    const filesOf = ({ applied }: Attempt): FileDelta[] => (applied?.undo ? loadRecord(blobs, applied.undo).files : []);
    this.files = new Map(attempts.map((attempt) => [attempt, filesOf(attempt)]));
  }

  deltas(attempt: Attempt): FileDelta[] {
    return this.files.get(attempt) ?? [];
  }

  delta(attempt: Attempt, path: string): FileDelta | undefined {
    return this.deltas(attempt).find((delta) => delta.path === path);
  }

  later(attempt: Attempt, path: string): FileDelta[] {
    const after = [...this.files.keys()].filter(({ appliedSeq }) => appliedSeq > attempt.appliedSeq);
    return after.flatMap((other) => this.delta(other, path) ?? []);
  }

  /** The file once every change was made, where this one or a later one touched it. */
  final(attempt: Attempt, path: string): FileState | undefined {
    return (this.later(attempt, path).at(-1) ?? this.delta(attempt, path))?.after;
  }

  /** With site values masked. Nothing where the file holds a secret, or is not UTF-8. */
  text(state: FileState | undefined): string | undefined {
    if (!state?.kept || !state.digest) return undefined;
    const text = this.blobs.get(state.digest).toString();
    return /[\0\uFFFD]/.test(text) ? undefined : maskSite(text, this.site);
  }
}
