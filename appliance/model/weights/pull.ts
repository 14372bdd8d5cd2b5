import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../errors.js';
import { convert, prepareTools } from './convert.js';
import { download, promote } from './download.js';
import { pinFlaw } from './find.js';
import type { KnownModel, Pinned } from './manifest.js';

export interface PullProgress {
  step(words: string): void;
  bytes(file: Pinned, done: number): void;
}

/** Returns the path of the checked file. One that is already there and whole costs no connection. */
export async function pull(model: KnownModel, folder: string, hub: string, progress: PullProgress): Promise<string> {
  const path = join(folder, model.file);
  if ((await pinFlaw(path, model)) === undefined) return path;
  const fetchInto = (into: string, pin: Pinned): Promise<void> => {
    const url = `${hub.replace(/\/+$/, '')}/${model.repo}/resolve/${model.revision}/${pin.file}`;
    return download(url, join(into, pin.file), pin, (done) => progress.bytes(pin, done));
  };
  mkdirSync(folder, { recursive: true });
  if (!model.convert) {
    await fetchInto(folder, model);
    return path;
  }

  progress.step('Setting up the converter');
  const tools = await prepareTools(folder);
  // The converter writes this folder's name into the file, so the name is part of the digest.
  const source = join(folder, model.name);
  for (const pin of model.convert.from) await fetchInto(source, pin);
  progress.step(`Converting to GGUF (${model.convert.quantisation})`);
  const made = `${path}.part`;
  await convert(tools, model.convert, source, made);
  if (!(await promote(made, path, model))) {
    throw new Refusal(
      `The conversion gave a file other than the pinned one, ${model.sha256}.`,
      `Pull on x86-64 Linux and carry the file in, or use this one unpinned: set file = "${made}" under [model].`,
    );
  }
  rmSync(source, { recursive: true });
  return path;
}
