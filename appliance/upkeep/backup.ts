/** Copies the state folder into one file, also while runs write to it. */
import { createWriteStream, existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type Pack, pack } from 'tar-stream';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { Chain } from '../journal/chain.js';
import { glanceAt } from '../journal/database.js';
import { hasJournal } from '../journal/lost.js';
import { using } from '../support/using.js';
import { ANSWERS, MANIFEST, type Manifest, PARTS, noting } from './layout.js';

/** What is made anew from the rest, belongs to a process, or is half written. */
const PASSING = /^(?:cache-|card\.json|heartbeat\.json)|-(?:wal|shm)$|\.(?:new|part|gz\.\d+)$/;

class Archive {
  readonly files: Manifest['files'] = {};

  constructor(
    private readonly tar: Pack,
    private readonly scratch: string,
  ) {}

  async addFolder(folder: string, name: string): Promise<void> {
    // A skill's git work tree is made again from its branch.
    if (existsSync(join(folder, '.git'))) return;
    if (hasJournal(folder)) await this.addFile(join(folder, 'journal.db'), `${name}/journal.db`);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const [path, inner] = [join(folder, entry.name), `${name}/${entry.name}`];
      if (entry.isDirectory()) await this.addFolder(path, inner);
      else if (entry.isFile() && entry.name !== 'journal.db' && !PASSING.test(entry.name))
        await this.addFile(path, inner);
    }
  }

  async addFile(file: string, name: string): Promise<void> {
    const handle = await open(name.endsWith('.db') ? this.copyOf(file) : file);
    const { size } = await handle.stat();
    await pipeline(handle.createReadStream(), noting(this.files, name), this.tar.entry({ name, size, mode: 0o600 }));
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
    if (basename(file) === 'journal.db') using(new Chain(file, true), (chain) => chain.verify());
    return copy;
  }
}

async function fill(archive: Archive, { state, answers }: Pick<Config, 'state' | 'answers'>): Promise<void> {
  for (const part of PARTS.filter((name) => existsSync(join(state, name))))
    await (part.endsWith('.db')
      ? archive.addFile(join(state, part), part)
      : archive.addFolder(join(state, part), part));
  if (existsSync(answers)) await archive.addFile(answers, ANSWERS);
}

/** Writes all of it or nothing. It refuses a damaged journal, so that no good backup is replaced by a bad one. */
export async function backup(config: Pick<Config, 'state' | 'answers'>, output: string): Promise<Manifest> {
  let scratch: string | undefined;
  try {
    scratch = mkdtempSync(join(dirname(output), '.stigwright-backup-'));
    const [tar, draft] = [pack(), join(scratch, 'draft')];
    const archive = new Archive(tar, scratch);
    const manifest: Manifest = { version: 1, created: Date.now(), files: archive.files };
    const filled = fill(archive, config).then(
      () => {
        tar.entry({ name: MANIFEST, mode: 0o600 }, JSON.stringify(manifest));
        tar.finalize();
      },
      (error: Error) => tar.destroy(error),
    );
    await pipeline(tar, createGzip({ level: 1 }), createWriteStream(draft, { mode: 0o600, flush: true }));
    await filled;
    renameSync(draft, output);
    return manifest;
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
