import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, resolve, sep } from 'node:path';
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

/** Refuses an output that is, or lies in, something `precious`. Returns where it really is. */
export function refuseToOverwrite(output: string, precious: string[]): string {
  const path = realPath(resolve(output));
  const clash = precious.map((one) => realPath(resolve(one))).find((one) => `${path}${sep}`.startsWith(`${one}${sep}`));
  if (clash) throw new Refusal(`${output} would be written over ${clash}, which is an input.`, 'Give -o another name.');
  return path;
}

/** Writes all of a report or nothing, and never onto or into what is `precious`. */
export function saveReport(output: string, content: Buffer | Files, precious: string[]): void {
  const path = refuseToOverwrite(output, precious);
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

/**
 * The format that was asked for, or else the one whose ending the name has. A name that promises another format is
 * refused, and one with no ending at all gets the first.
 */
export function formatFor(output: string, asked: string | undefined, endings: Record<string, string>): string {
  const name = basename(output)
    .toLowerCase()
    .replace(/\.htm$/, '.html')
    .replace(/\.tgz$/, '.tar.gz');
  const kind = (file: string): string => extname(`x.${file}`);
  const all = Object.entries(endings);
  const named = all.filter(([, ending]) => `.${name}`.endsWith(`.${ending}`));
  const alike = named.length > 0 ? named : all.filter(([, ending]) => kind(ending) === extname(name));
  const choices = all.map(([format, ending]) => `.${ending} for ${format}`).join(', ');
  const format = asked?.toLowerCase();
  if (format === undefined) {
    const [only, ...more] = extname(name) ? alike : all.slice(0, 1);
    if (only && more.length === 0) return only[0];
    throw new Refusal(`The name ${output} gives no format.`, `End it in ${choices}.`);
  }
  const own = endings[format];
  // A CKL is XML and a CKLB is JSON, so those two endings promise nothing.
  if (!own || /^\.(?:xml|json)$/.test(extname(name)) || alike.length === 0 || kind(own) === extname(name))
    return format;
  throw new Refusal(`${output} is no name for the format ${format}.`, `End it in .${own}.`);
}
