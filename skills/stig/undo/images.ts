import { randomUUID } from 'node:crypto';
import { type Blobs, REDACTED, isSecretFile, sha256 } from '../../../appliance/sdk.js';
import type { Redactor } from '../secrets/redactor.js';
import type { Guest } from '../host/ssh/types.js';
import type { ChangeRecord } from './record.js';
import type { FileState } from '../host/ssh/file-state.js';
import { fetchFromServer, keepOnServer } from './server-versions.js';

function mapStates(record: ChangeRecord, map: (state: FileState, path: string) => FileState): ChangeRecord {
  const files = record.files.map(({ before, after, ...delta }) => ({
    ...delta,
    before: before && map(before, delta.path),
    after: after && map(after, delta.path),
  }));
  return { ...record, files };
}

/** Versions of the guest's files, by digest. One that may hold a secret never reaches the appliance's disk. */
export class Images {
  private readonly held = new Map<string, Buffer>();
  /** The names of versions on the server, by digest, and the other way round. */
  private readonly names = new Map<string, string>();
  private readonly digests = new Map<string, string>();

  constructor(
    private readonly blobs: Blobs,
    private readonly redactor: Redactor,
  ) {}

  hold(content: Buffer): string {
    const digest = sha256(content);
    this.held.set(digest, content);
    return digest;
  }

  get(digest: string | undefined, kept = false): Buffer | undefined {
    if (digest === undefined) return undefined;
    return this.held.get(digest) ?? (kept ? this.blobs.get(digest) : undefined);
  }

  /**
   * The digest under which a version is on record. With a file's true digest and its redacted diff, anybody could test
   * guesses at its password, so that of a file with a secret covers only the rest.
   */
  recordedDigest(path: string, digest: string): string {
    const text = this.held.get(digest)?.toString();
    if (text === undefined) return digest;
    const shown = isSecretFile(path) ? text.replace(/.+/g, REDACTED) : this.redactor.text(text);
    return shown === text ? digest : sha256(`${REDACTED}\0${shown}`);
  }

  /** Makes the record's versions outlive this process, and returns it as it may be stored. */
  async keep(record: ChangeRecord, guest: Guest, signal: AbortSignal): Promise<ChangeRecord> {
    const secret = new Map<string, Buffer>();
    const stored = mapStates(record, (state, path) => {
      const content = this.get(state.digest);
      if (!state.digest || !content) return state;
      const digest = this.recordedDigest(path, state.digest);
      // Nothing can tell what a binary file holds.
      if (digest === state.digest && !content.includes(0))
        return { ...state, digest: this.blobs.put(content), kept: true };
      const onServer = this.names.get(state.digest) ?? this.name(state.digest, randomUUID());
      // It is sent even if it was before, since a snapshot may have been restored since.
      secret.set(onServer, content);
      return { ...state, digest, kept: false, onServer };
    });
    await keepOnServer(guest, secret, signal);
    return stored;
  }

  /** Stored records with their true digests again, and their versions at hand. Only these can be reversed. */
  async recall(records: ChangeRecord[], guest: Guest, signal: AbortSignal): Promise<ChangeRecord[]> {
    const states = records.flatMap(({ files }) => files.flatMap(({ before, after }) => [before, after]));
    const names = new Set(states.flatMap((state) => state?.onServer ?? []));
    const missing = [...names].filter((name) => !this.digests.has(name));
    for (const [name, content] of await fetchFromServer(guest, missing, signal)) this.name(this.hold(content), name);
    return records.map((record) =>
      mapStates(record, (state) => {
        const digest = this.digests.get(state.onServer ?? '');
        return digest ? { ...state, digest, onServer: undefined } : state;
      }),
    );
  }

  private name(digest: string, name: string): string {
    this.names.set(digest, name);
    this.digests.set(name, digest);
    return name;
  }
}
