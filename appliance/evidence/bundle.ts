/** Gathers a run's evidence and signs it. */
import { type KeyObject, sign } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { sha256 } from '../support/digest.js';
import { PRIVATE_FILE } from '../support/files.js';
import type { Journal } from '../journal/store.js';
import { SIGNATURE_HASH, publicPem } from './key.js';
import { FILES, type Files, type Manifest } from './manifest.js';
import type { RunRecord } from './record.js';

export interface Bundling extends Pick<Manifest, 'generator' | 'created' | 'target' | 'inputs'> {
  record: RunRecord;
  journal: Journal;
  /** By file name. */
  reports: Files;
  behind: (undo: string) => string[];
  key: KeyObject;
}

/** A run may be writing meanwhile, so this stops at the head that the reports name. */
function journalText(journal: Journal, entries: number): Buffer {
  const lines: Buffer[] = [];
  for (const { seq, at, hash, body } of journal.chain.rows()) {
    if (seq > entries) break;
    lines.push(Buffer.from(`${JSON.stringify({ seq, at, hash, body })}\n`));
  }
  return Buffer.concat(lines);
}

function scansOf({ entries, deleted }: RunRecord): (Manifest['scans'][number] & { digest: string })[] {
  return entries.flatMap(({ seq, event }) => {
    if (event.type !== 'surveyed') return [];
    const kept = Object.entries(event.grading.artifacts).filter(([, digest]) => !deleted.has(digest));
    return kept.map(([artifact, digest]) => {
      const file = `scans/${seq}-${event.purpose}-${artifact.replace(/[^\w.-]/g, '-')}`;
      return { file, entry: seq, artifact, digest };
    });
  });
}

function undoBlobs({ record, behind }: Bundling): Set<string> {
  const undos = record.entries.flatMap(({ event }) => ('applied' in event ? (event.applied.undo ?? []) : []));
  return new Set(undos.flatMap((undo) => [undo, ...behind(undo)]));
}

/** The list is in the form that `sha256sum -c` reads, and the signature in the one that `openssl dgst` does. */
export function signed(files: Files, key: KeyObject): Files {
  const listed: Files = new Map([...files, [FILES.signer, Buffer.from(publicPem(key))]]);
  const lines = [...listed].sort(([a], [b]) => (a < b ? -1 : 1)).map(([path, data]) => `${sha256(data)}  ${path}\n`);
  const sums = Buffer.from(lines.join(''));
  return new Map([...listed, [FILES.sums, sums], [FILES.signature, sign(SIGNATURE_HASH, sums, key)]]);
}

export function bundle(bundling: Bundling): Files {
  const { record, journal, reports, generator, created, target, inputs } = bundling;
  const { run, alerts, chain } = record;
  const scans = scansOf(record);
  const manifest: Manifest = {
    ...{ version: 1, generator, created, target, run: run.id, outcome: run.outcome ?? 'unfinished', alerts },
    subject: { label: run.subject.label, environment: run.subject.environment, ...run.subject.facts },
    models: record.models.map(({ name, digest }) => ({ name, sha256: digest ?? null })),
    inputs,
    chain,
    scans: scans.map(({ file, entry, artifact }) => ({ file, entry, artifact })),
  };
  const files: Files = new Map([
    [FILES.manifest, Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`)],
    [FILES.journal, journalText(journal, chain.entries)],
  ]);
  for (const [name, data] of reports) files.set(`reports/${name}`, data);
  for (const { file, digest } of scans) files.set(file, journal.blobs.get(digest));
  for (const digest of undoBlobs(bundling)) files.set(`blobs/${digest}`, journal.blobs.get(digest));
  return signed(files, bundling.key);
}

/** A gzipped tar that unpacks into one folder. */
export async function archive(files: Files, folder: string): Promise<Buffer> {
  const tar = pack();
  for (const [path, data] of files) tar.entry({ name: `${folder}/${path}`, mode: PRIVATE_FILE }, data);
  tar.finalize();
  return gzipSync(await buffer(tar));
}
