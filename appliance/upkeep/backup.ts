/** Copies the state folder into one file, also while runs write to it. */
import {
  createWriteStream,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type Pack, pack } from 'tar-stream';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { isUnknown, notOurs, publish, refuseToOverwrite } from '../evidence/save.js';
import { glanceAt } from '../journal/database.js';
import { hasJournal } from '../journal/lost.js';
import { PRIVATE_FILE } from '../support/files.js';
import { using } from '../support/using.js';
import { ANSWERS, MANIFEST, type Manifest, PARTS, noting } from './layout.js';
import { withoutRestore } from './locks.js';
import { type Checking, Losses } from './losses.js';
import { unpack } from './unpack.js';

type Place = Pick<Config, 'state' | 'answers'>;

/** What is made anew from the rest, belongs to a process, or is half written. */
const PASSING = /^(?:cache-|card\.json|heartbeat\.json)|-(?:wal|shm)$|\.(?:new|part|gz\.\d+)$/;

/** A skill's git work tree is made again from its branch. */
const isWorkTree = (folder: string, name: string): boolean =>
  /^targets\/[^/]+\/[^/]+\/work\//.test(`${name}/`) && existsSync(join(folder, '.git'));

class Archive {
  readonly files: Manifest['files'] = {};

  constructor(
    private readonly tar: Pack,
    private readonly scratch: string,
    private readonly losses: Losses,
  ) {}

  /** Follows links. `within` holds the real paths of the folders that led here. */
  async add(path: string, name: string, within: string[] = []): Promise<void> {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) await this.addFolder(path, name, within);
    else if (stats?.isFile()) await this.addFile(path, name);
    else if (!stats && lstatSync(path, { throwIfNoEntry: false }))
      this.losses.add(`${path} is a link to ${readlinkSync(path)}, which is not there`);
  }

  private async addFolder(folder: string, name: string, within: string[]): Promise<void> {
    const real = realpathSync(folder);
    if (within.includes(real) || real === this.scratch || isWorkTree(folder, name)) return;
    if (hasJournal(folder)) {
      await this.losses.checkHome(folder, name);
      await this.addFile(join(folder, 'journal.db'), `${name}/journal.db`);
    }
    for (const entry of readdirSync(folder)) {
      // A target may have any name.
      const passing = name !== 'targets' && PASSING.test(entry);
      if (!passing && !Object.hasOwn(this.files, `${name}/${entry}`))
        await this.add(join(folder, entry), `${name}/${entry}`, [...within, real]);
    }
  }

  private async addFile(file: string, name: string): Promise<void> {
    const handle = await open(name.endsWith('.db') ? this.copyOf(file) : file);
    const { size } = await handle.stat();
    await pipeline(
      handle.createReadStream(),
      noting(this.files, name),
      this.tar.entry({ name, size, mode: PRIVATE_FILE }),
    );
  }

  /** As it was at one moment. */
  private copyOf(file: string): string {
    const copy = join(this.scratch, 'copy.db');
    rmSync(copy, { force: true });
    try {
      using(glanceAt(file), (db) => db.prepare('VACUUM INTO ?').run(copy));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
    }
    return copy;
  }
}

async function fill(archive: Archive, losses: Losses, { state, answers }: Place): Promise<void> {
  for (const part of PARTS) await archive.add(join(state, part), part);
  await archive.add(answers, ANSWERS);
  losses.checkAnswers(answers);
  losses.refuse(
    'No backup was written',
    'Put back what is missing: mount its disk, or take it from an earlier backup.',
  );
}

async function write(place: Place, scratch: string, losses: Losses): Promise<{ draft: string; manifest: Manifest }> {
  const [tar, draft] = [pack(), join(scratch, 'draft')];
  const archive = new Archive(tar, scratch, losses);
  const manifest: Manifest = { version: 1, created: Date.now(), files: archive.files };
  const filled = fill(archive, losses, place).then(
    () => {
      tar.entry({ name: MANIFEST, mode: PRIVATE_FILE }, JSON.stringify(manifest));
      tar.finalize();
    },
    (error: Error) => tar.destroy(error),
  );
  await pipeline(tar, createGzip({ level: 1 }), createWriteStream(draft, { mode: PRIVATE_FILE, flush: true }));
  await filled;
  return { draft, manifest };
}

/** Writes all of it or nothing. It refuses a state that is not whole, so that no good backup is replaced by a bad one. */
export async function backup(
  config: Place,
  output: string,
  options: Checking & { force?: boolean } = {},
): Promise<Manifest & { losses: string[] }> {
  const [kind, losses] = ['backup', new Losses(options)];
  const path = refuseToOverwrite(output, [], { config });
  const unknown = !options.force && isUnknown(output, kind);
  // A backup lists its own digests, so it needs no receipt to be known.
  if (unknown) await unpack(path).catch(() => Promise.reject(notOurs(output, kind)));
  let scratch: string | undefined;
  try {
    const folder = (scratch = mkdtempSync(join(dirname(path), '.stigwright-backup-')));
    const { draft, manifest } = await withoutRestore(config.state, () => write(config, folder, losses));
    publish(draft, output, { kind, force: options.force ?? unknown });
    return { ...manifest, losses: losses.found };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `No backup was written to ${output}: ${messageOf(error)}.`,
      'Its folder needs room for the backup and the largest journal. Restore a damaged database, or move it aside.',
    );
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
