/** Puts a backup's state in place of the present one, which it moves aside and never deletes. */
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { saveReport } from '../evidence/save.js';
import { Journal } from '../journal/store.js';
import { isAlive } from '../loop/heartbeat.js';
import { using } from '../support/using.js';
import { ANSWERS, MANIFEST, type Manifest, PARTS, manifestSchema, noting } from './layout.js';

export interface Restored {
  created: number;
  /** Paths in the state folder. */
  restored: string[];
  /** Where what they replaced is now. */
  replaced?: string;
  /** The journals, by folder, that the backup caught in the middle of a run. */
  midRun: string[];
}

type Place = Pick<Config, 'state' | 'answers' | 'alerts'>;

function belongs(name: string): boolean {
  const [first = '', ...rest] = name.split('/');
  return [...PARTS, ANSWERS, MANIFEST].includes(first) && rest.every((part) => !['', '.', '..'].includes(part));
}

async function unpack(file: string, into: string, wanted: (name: string) => boolean): Promise<Manifest> {
  const tar = extract();
  const found: Manifest['files'] = {};
  const reading = pipeline(createReadStream(file), createGunzip(), tar).catch(() => undefined);
  for await (const entry of tar) {
    const { name, type } = entry.header;
    if (type !== 'file' || !belongs(name)) throw new Error(`it holds ${name}, which no backup does`);
    if (name !== MANIFEST && !wanted(name)) {
      entry.resume();
      continue;
    }
    mkdirSync(dirname(join(into, name)), { recursive: true, mode: 0o700 });
    await pipeline(
      entry as AsyncIterable<Buffer>,
      noting(found, name),
      createWriteStream(join(into, name), { mode: 0o600, flush: true }),
    );
  }
  await reading;
  if (!(MANIFEST in found)) throw new Error(`it has no ${MANIFEST}`);
  const manifest = manifestSchema.safeParse(JSON.parse(readFileSync(join(into, MANIFEST), 'utf8'))).data;
  if (!manifest) throw new Error('it is from a later release than this one, which reads version 1');
  const listed = Object.entries(manifest.files).filter(([name]) => wanted(name));
  const unlike = !isDeepStrictEqual(found, { ...Object.fromEntries(listed), [MANIFEST]: found[MANIFEST] });
  if (unlike) throw new Error('its files are not those that it lists');
  return manifest;
}

function refuseIfAtWork({ state, alerts }: Place, parts: string[]): void {
  for (const part of parts.filter((one) => one.startsWith('targets/') && existsSync(join(state, one)))) {
    const homes = readdirSync(join(state, part)).map((skill) => join(state, part, skill));
    if (homes.some((home) => isAlive(home, alerts.stale_seconds * 1000)))
      throw new Refusal(`A run is at work on ${basename(part)}.`, 'Stop it, or wait for its end.');
  }
}

/** Returns whether a run was unfinished in it. */
function mark(home: string, from: number, by: string): boolean {
  return using(new Journal(home), (journal) => {
    journal.chain.verify();
    const outcome = journal.state.run?.outcome;
    journal.append({ type: 'restored', from, by });
    return journal.state.run?.outcome !== outcome;
  });
}

function swap({ state, answers }: Place, from: string, parts: string[]): string | undefined {
  const aside = join(state, `replaced-${new Date().toISOString().replace(/\W/g, '')}`);
  const move = (source: string, target: string): void => {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    renameSync(source, target);
  };
  for (const part of parts) {
    if (part === ANSWERS) {
      // It may lie on another file system.
      if (existsSync(answers)) saveReport(join(aside, part), readFileSync(answers), []);
      saveReport(answers, readFileSync(join(from, part)), []);
      continue;
    }
    const present = [part, `${part}-wal`, `${part}-shm`].filter((name) => existsSync(join(state, name)));
    for (const name of present) move(join(state, name), join(aside, name));
    move(join(from, part), join(state, part));
  }
  return existsSync(aside) ? aside : undefined;
}

/** All that the backup holds, or with `only`, that path of the state folder. Nothing is replaced unless all of it is sound. */
export async function restore(place: Place, file: string, by: string, only?: string): Promise<Restored> {
  mkdirSync(place.state, { recursive: true, mode: 0o700 });
  const scratch = mkdtempSync(join(place.state, '.restoring-'));
  try {
    const wanted = (name: string): boolean => only === undefined || `${name}/`.startsWith(`${only}/`);
    const { created, files } = await unpack(file, scratch, wanted).catch((error: unknown) => {
      throw new Refusal(
        `${file} cannot be restored, and nothing was changed: ${messageOf(error)}.`,
        'Name a file just as `backup` wrote it, and see that the state folder has room for what it holds.',
      );
    });
    const names = Object.keys(files).filter(wanted);
    if (names.length === 0) throw new Refusal(`${file} holds no ${only ?? 'state'}.`, 'Use another backup.');
    const parts = [...new Set(names.map((name) => name.split('/', name.startsWith('targets/') ? 2 : 1).join('/')))];
    refuseIfAtWork(place, parts);
    const homes = names.filter((name) => /^targets\/[^/]+\/[^/]+\/journal\.db$/.test(name)).map(dirname);
    const midRun = homes.filter((home) => mark(join(scratch, home), created, by));
    return { created, restored: parts, replaced: swap(place, scratch, parts), midRun };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
