/** Applies edits to the work tree: all of a change, or none of it. */
import { createPatch } from 'diff';
import { posix } from 'node:path';
import { z } from 'zod';
import { type Applied, type Blobs, type Effect, sha256, redact } from '../../appliance/sdk.js';
import { type Edit, applyEdit, editSchema } from './edits.js';
import type { Worktree } from './worktree.js';

const undoSchema = z.object({
  version: z.literal(1),
  edits: z.array(editSchema),
  /** The digest of each file as it was. */
  before: z.record(z.string(), z.string()),
});

export interface Rehearsal {
  before: Map<string, string>;
  after: Map<string, string>;
  inverse: Edit[];
}

export class Editor {
  /** For each item, the files written since its change was drafted. */
  private readonly writtenSince = new Map<string, Set<string>>();

  constructor(
    private readonly tree: Worktree,
    private readonly blobs: Blobs,
  ) {}

  drafting(item: string): void {
    this.writtenSince.set(item, new Set());
  }

  /** True once for each draft, so that a change which can never apply is not drafted for ever. */
  overtaken(item: string, file: string): boolean {
    return this.writtenSince.get(item)?.has(file) === true && this.writtenSince.delete(item);
  }

  /** What the edits would do, or the first one that does not fit. */
  async rehearse(edits: Edit[], signal: AbortSignal): Promise<Rehearsal | { misfit: Edit }> {
    const tracked = await this.tree.tracked(signal);
    const rehearsal: Rehearsal = { before: new Map(), after: new Map(), inverse: [] };
    for (const given of edits) {
      const edit = { ...given, file: posix.normalize(given.file) };
      const text = tracked.has(edit.file) ? (rehearsal.after.get(edit.file) ?? this.tree.read(edit.file)) : undefined;
      const edited = text === undefined ? undefined : applyEdit(text, edit);
      if (text === undefined || !edited) return { misfit: edit };
      if (!rehearsal.before.has(edit.file)) rehearsal.before.set(edit.file, text);
      rehearsal.after.set(edit.file, edited.text);
      rehearsal.inverse.unshift(edited.inverse);
    }
    return rehearsal;
  }

  async write({ before, after, inverse }: Rehearsal, signal: AbortSignal): Promise<Applied> {
    await this.tree.write(after, signal);
    const resources = [...after.keys()];
    for (const files of this.writtenSince.values()) for (const file of resources) files.add(file);
    const effects = resources.map((file): Effect => {
      const [old, fresh] = [redact(before.get(file) ?? ''), redact(after.get(file) ?? '')];
      const patch = createPatch(file, old, fresh, undefined, undefined, { context: 2 });
      return { resource: file, summary: 'edited', diff: patch.slice(patch.indexOf('\n--- ') + 1) };
    });
    const digests = Object.fromEntries([...before].map(([file, text]) => [file, sha256(text)]));
    const undo = this.blobs.put(Buffer.from(JSON.stringify({ version: 1, edits: inverse, before: digests })));
    return { status: 'ok', output: '', resources, effects, undo };
  }

  undoOf(digest: string): z.output<typeof undoSchema> {
    return undoSchema.parse(JSON.parse(this.blobs.get(digest).toString()));
  }
}
