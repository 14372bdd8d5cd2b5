/** Checks a bundle with nothing but its files. Whoever made it may be lying, so no path in it is followed. */
import { type KeyObject, createPublicKey, verify } from 'node:crypto';
import { z } from 'zod';
import { sha256 } from '../support/digest.js';
import { type Row, verifyChain } from '../journal/chain.js';
import { SIGNATURE_HASH, fingerprint } from './key.js';
import { type Folder, openBundle } from './open-bundle.js';
import { FILES, type Manifest, manifestSchema } from './manifest.js';

export interface Problem {
  kind: 'changed' | 'dropped' | 'added' | 'signature' | 'chain';
  file: string;
  detail: string;
}

export interface Verification {
  intact: boolean;
  /** The key that the signature fits. It is confirmed only when the caller gave it. */
  signer?: { fingerprint: string; confirmed: boolean };
  files: number;
  /** Only of an intact bundle. */
  manifest?: Manifest;
  problems: Problem[];
}

/** What the verifier knows from elsewhere. */
export interface Trust {
  key?: KeyObject;
  head?: string;
}

const rowSchema = z.strictObject({ seq: z.number(), at: z.number(), hash: z.string(), body: z.string() });
const surveySchema = z.object({ grading: z.object({ artifacts: z.record(z.string(), z.string()) }) });

function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    // Each caller reports what does not fit its schema.
    return undefined;
  }
}

function enclosedKey(folder: Folder): KeyObject | undefined {
  try {
    const key = createPublicKey(folder.read(FILES.signer) ?? '');
    return key.asymmetricKeyDetails?.namedCurve === 'secp384r1' ? key : undefined;
  } catch {
    // The signature then fits nothing, which is reported.
    return undefined;
  }
}

function checkSignature(folder: Folder, sums: Buffer, trusted?: KeyObject): KeyObject | Problem {
  const signature = folder.read(FILES.signature);
  if (!signature) return { kind: 'dropped', file: FILES.signature, detail: 'the bundle is not signed' };
  const enclosed = enclosedKey(folder);
  const fits = (key?: KeyObject): key is KeyObject => !!key && verify(SIGNATURE_HASH, sums, key, signature);
  const wanted = trusted ?? enclosed;
  if (fits(wanted)) return wanted;
  const detail = fits(enclosed)
    ? `it was signed with another key than the one you gave: ${fingerprint(enclosed)}`
    : `the signature does not fit: ${FILES.sums}, the signature or the key was changed`;
  return { kind: 'signature', file: FILES.signature, detail };
}

function checkFiles(folder: Folder, sums: Buffer): Problem[] {
  const lines = sums.toString().split('\n').filter(Boolean);
  const listed = new Map(lines.map((line) => [line.slice(66).trimEnd(), line.slice(0, 64)]));
  const unlike = [...listed].flatMap(([file, digest]): Problem[] => {
    if (!folder.listing.has(file)) return [{ kind: 'dropped', file, detail: 'it is listed, and missing' }];
    const data = folder.read(file);
    if (data && sha256(data) === digest) return [];
    return [{ kind: 'changed', file, detail: data ? 'its SHA-256 is not the listed one' : 'it is no plain file' }];
  });
  const added = [...folder.listing.keys()]
    .filter((file) => !listed.has(file) && file !== FILES.sums && file !== FILES.signature)
    .map((file): Problem => ({ kind: 'added', file, detail: 'it is not listed' }));
  const unlisted = [FILES.manifest, FILES.journal]
    .filter((file) => !listed.has(file) && !folder.listing.has(file))
    .map((file): Problem => ({ kind: 'dropped', file, detail: 'every bundle has it' }));
  return [...unlike, ...added, ...unlisted];
}

/** Line by line, since a long journal is more than one string can hold. */
function rowsIn(data: Buffer): Row[] {
  const rows: Row[] = [];
  for (let start = 0; start < data.length;) {
    const newline = data.indexOf('\n', start);
    const end = newline < 0 ? data.length : newline;
    const row = rowSchema.safeParse(parseJson(data.toString('utf8', start, end))).data;
    rows.push(row ?? { seq: rows.length + 1, at: 0, hash: '', body: '' });
    start = end + 1;
  }
  return rows;
}

function chainFault(rows: Row[], { chain }: Manifest): string | undefined {
  const { entries, head, brokenAt } = verifyChain(rows);
  if (brokenAt !== undefined) {
    const { seq = brokenAt } = rows[brokenAt - 1] ?? {};
    if (seq > brokenAt) return `entry ${brokenAt} was dropped or moved`;
    return seq < brokenAt ? `an entry was added before entry ${brokenAt}` : `entry ${brokenAt} was changed or added`;
  }
  if (entries < chain.entries) return `the entries from ${entries + 1} to ${chain.entries} were dropped`;
  if (entries > chain.entries) return `the entries from ${chain.entries + 1} to ${entries} were added`;
  return head === chain.head ? undefined : "it was rewritten: its head is not the manifest's";
}

/** These hold even against someone who could write a new list and sign it. */
function checkJournal(folder: Folder, manifest: Manifest, { head }: Trust): Problem[] {
  const data = folder.read(FILES.journal);
  if (!data) return [];
  const rows = rowsIn(data);
  const foreign = head !== undefined && !rows.some(({ hash }) => hash === head);
  const fault = chainFault(rows, manifest) ?? (foreign ? 'the head that you gave is not in its chain' : undefined);
  if (fault) return [{ kind: 'chain', file: FILES.journal, detail: fault }];
  const journalled = manifest.scans.map(({ file, entry, artifact }) => {
    const digest = surveySchema.safeParse(parseJson(rows[entry - 1]?.body)).data?.grading.artifacts[artifact];
    return { file, digest };
  });
  const named = [...folder.listing.keys()]
    .filter((file) => file.startsWith('blobs/'))
    .map((file) => ({ file, digest: file.slice('blobs/'.length) }));
  return [...journalled, ...named].flatMap(({ file, digest }): Problem[] => {
    const content = folder.read(file);
    if (content && sha256(content) === digest) return [];
    return [{ kind: content ? 'changed' : 'dropped', file, detail: 'it is not as the journal recorded it' }];
  });
}

function checkContents(folder: Folder, trust: Trust): { manifest?: Manifest; problems: Problem[] } {
  const manifest = manifestSchema.safeParse(parseJson(folder.read(FILES.manifest)?.toString())).data;
  if (manifest) return { manifest, problems: checkJournal(folder, manifest, trust) };
  const detail = 'it is damaged, or from a later release than this one, which reads version 1';
  return { problems: [{ kind: 'changed', file: FILES.manifest, detail }] };
}

export async function verifyBundle(path: string, trust: Trust = {}): Promise<Verification> {
  const folder = await openBundle(path);
  const files = folder.listing.size;
  const sums = folder.read(FILES.sums);
  if (!sums) {
    return {
      intact: false,
      files,
      problems: [{ kind: 'dropped', file: FILES.sums, detail: 'nothing can be checked' }],
    };
  }
  const signing = checkSignature(folder, sums, trust.key);
  const listed = [...('kind' in signing ? [signing] : []), ...checkFiles(folder, sums)];
  const { manifest, problems: deeper } = checkContents(folder, trust);
  const news = deeper.filter(({ kind, file }) => kind === 'chain' || !listed.some((known) => known.file === file));
  const problems = [...listed, ...news];
  const intact = problems.length === 0;
  const signer = 'kind' in signing ? undefined : { fingerprint: fingerprint(signing), confirmed: !!trust.key };
  return { intact, signer, files, manifest: intact ? manifest : undefined, problems };
}
