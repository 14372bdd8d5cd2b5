import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { Refusal, messageOf } from '../errors.js';
import type { Files } from './manifest.js';

/** Through links, also for a path that does not exist yet. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

function write(path: string, content: Buffer | Files): void {
  if (Buffer.isBuffer(content)) {
    mkdirSync(dirname(path), { recursive: true });
    return writeFileSync(path, content, { flush: true });
  }
  for (const [file, data] of content) write(join(path, file), data);
}

/** Writes all of a report or nothing, and never onto or into what is `precious`. */
export function saveReport(output: string, content: Buffer | Files, precious: string[]): void {
  const path = realPath(resolve(output));
  const clash = precious.map((one) => realPath(resolve(one))).find((one) => `${path}${sep}`.startsWith(`${one}${sep}`));
  if (clash) throw new Refusal(`${output} would be written over ${clash}, which is an input.`, 'Give -o another name.');
  const draft = `${path}.${randomUUID()}.part`;
  try {
    const there = statSync(path, { throwIfNoEntry: false });
    if (there && !Buffer.isBuffer(content) && (!there.isDirectory() || readdirSync(path).length > 0)) {
      throw new Error('it exists, and a bundle needs a new or empty folder');
    }
    if (there && Buffer.isBuffer(content) && !there.isFile()) throw new Error('it is no plain file');
    try {
      write(draft, content);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  } catch (error) {
    throw new Refusal(`Cannot write ${output}: ${messageOf(error)}.`, 'Give -o another name, in a folder of your own.');
  }
}
