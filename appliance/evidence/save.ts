/** Every output that a user names is written here. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve, sep } from 'node:path';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { putInPlace, realPath, withDraft, writeDraft } from '../support/files.js';
import type { Files } from './manifest.js';
import { digestOfFile, hasReceipt, keepReceipt, receiptsFor } from './receipts.js';

export interface Saving {
  /** An output replaces only one of its own kind, so that no report takes a backup's place. */
  kind?: string;
  /** It may replace any file but an input. */
  force?: boolean;
  /** Its file, its answers, its key and the appliance's state count as inputs. */
  config?: Pick<Config, 'state' | 'answers'> & Partial<Pick<Config, 'file' | 'report'>>;
}

/** A clone's report must not take the place of the server's, nor a plain one that of one which carries people's words. */
export function kindOfReport(rehearsal: boolean, carries: boolean): string {
  return [rehearsal && 'rehearsal', carries && 'carried', 'report'].filter(Boolean).join(' ');
}

export const FORCE = [
  '--force',
  'replace the file even if stigwright did not write it, or it has been changed',
] as const;

function filesOf({ file, state, answers, report }: NonNullable<Saving['config']>): string[] {
  const own = ['targets', 'keys', 'locks', 'memory.db', 'tokens.db'].map((name) => join(state, name));
  return [answers, ...own, ...(file ? [file, resolve(dirname(file), report?.key ?? file)] : [])];
}

/** Refuses an output that is, or lies in, an input, by its name or through links. Returns where it really is. */
export function refuseToOverwrite(output: string, inputs: string[], { config }: Saving = {}): string {
  const path = realPath(resolve(output));
  const holds = (folder: string, inner: string): boolean => `${inner}${sep}`.startsWith(`${folder}${sep}`);
  const clash = [...inputs, ...(config ? filesOf(config) : [])]
    .map((one) => resolve(one))
    .find((one) => holds(realPath(one), path) || holds(one, resolve(output)));
  if (clash) throw new Refusal(`${output} would be written over ${clash}, which is an input.`, 'Give -o another name.');
  return path;
}

/** Whether a file is there that holds something, and that this user's stigwright is not known to have left so. */
export function isUnknown(output: string, kind: string): boolean {
  const path = realPath(resolve(output));
  try {
    const there = statSync(path, { throwIfNoEntry: false });
    return !!there?.isFile() && there.size > 0 && !hasReceipt(path, kind, digestOfFile(path));
  } catch (error) {
    throw cannotWrite(output, error);
  }
}

/** Whether a file is there, and this user's stigwright has never written one under its name. */
export function lacksReceipt(output: string): boolean {
  const path = realPath(resolve(output));
  return existsSync(path) && receiptsFor(path) === '';
}

function cannotWrite(output: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal(`Cannot write ${output}: ${messageOf(error)}.`, 'Give -o another name, in a folder of your own.');
}

export function notOurs(output: string, kind: string): Refusal {
  return new Refusal(
    `${output} was not replaced: it has been changed since stigwright wrote it, or is no ${kind} that stigwright is known to have written.`,
    'Give -o another name. If nothing in that file is needed, add --force.',
  );
}

/** Gives a finished draft, which lies on the same file system, the output's name. */
export function publish(draft: string, output: string, { kind = 'report', force }: Saving): void {
  const path = realPath(resolve(output));
  const there = statSync(path, { throwIfNoEntry: false });
  if (there && !there.isFile()) throw new Error('it is no plain file');
  const [digest, old] = [digestOfFile(draft), there?.size ? digestOfFile(path) : undefined];
  const known = old !== undefined && hasReceipt(path, kind, old);
  if (old && old !== digest && !known && !force) throw notOurs(output, kind);
  // With both, a kill before or after the next line leaves a file that is known.
  keepReceipt(path, kind, known ? [digest, old] : [digest]);
  // A file that was written private and is now shared was shared on purpose.
  putInPlace(draft, path, known ? 0o777 : 0o700);
}

/** Writes all of it or nothing, never onto or into an input, and over no file but its own untouched output. */
export function saveReport(output: string, content: Buffer | Files, inputs: string[], saving: Saving = {}): void {
  const path = refuseToOverwrite(output, inputs, saving);
  try {
    withDraft(path, (draft) => {
      if (Buffer.isBuffer(content)) {
        writeDraft(draft, content);
        return publish(draft, output, saving);
      }
      const there = statSync(path, { throwIfNoEntry: false });
      if (there && (!there.isDirectory() || readdirSync(path).length > 0))
        throw new Error('it exists, and a bundle needs a new or empty folder');
      for (const [file, data] of content) writeDraft(join(draft, file), data);
      putInPlace(draft, path);
    });
  } catch (error) {
    throw cannotWrite(output, error);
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
