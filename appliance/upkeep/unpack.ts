/** Reads a backup, and checks it against its own list. */
import { createReadStream, createWriteStream } from 'node:fs';
import { dirname, join } from 'node:path';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { PRIVATE_FILE, makeFolder } from '../support/files.js';
import { ANSWERS, MANIFEST, type Manifest, PARTS, manifestSchema, noting } from './layout.js';

function belongs(name: string): boolean {
  const [first = '', ...rest] = name.split('/');
  return [...PARTS, ANSWERS, MANIFEST].includes(first) && rest.every((part) => !['', '.', '..'].includes(part));
}

function sink(into: string | undefined, name: string): Writable {
  if (into === undefined) return new Writable({ write: (_chunk, _encoding, done) => done() });
  makeFolder(dirname(join(into, name)));
  return createWriteStream(join(into, name), { mode: PRIVATE_FILE, flush: true });
}

/** Without `into`, it only checks. */
export async function unpack(
  file: string,
  into?: string,
  wanted = (name: string): boolean => !!name,
): Promise<Manifest> {
  const tar = extract();
  const found: Manifest['files'] = {};
  let list: string | undefined;
  const reading = pipeline(createReadStream(file), createGunzip(), tar).catch(() => undefined);
  for await (const entry of tar) {
    const { name, type } = entry.header;
    const bytes = entry as AsyncIterable<Buffer>;
    if (type !== 'file' || !belongs(name)) throw new Error(`it holds ${name}, which no backup does`);
    if (name === MANIFEST) list = await text(bytes);
    else if (wanted(name)) await pipeline(bytes, noting(found, name), sink(into, name));
    else entry.resume();
  }
  await reading;
  if (list === undefined) throw new Error(`it has no ${MANIFEST}`);
  const manifest = manifestSchema.safeParse(JSON.parse(list)).data;
  if (!manifest) throw new Error('it is from a later release than this one, which reads version 1');
  const listed = Object.entries(manifest.files).filter(([name]) => wanted(name));
  if (!isDeepStrictEqual(found, Object.fromEntries(listed))) throw new Error('its files are not those that it lists');
  return manifest;
}
