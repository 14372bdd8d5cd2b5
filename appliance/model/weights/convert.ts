/** Makes a GGUF file from safetensors, for a model whose makers publish no other form. */
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Refusal, messageOf } from '../../errors.js';
import type { KnownModel } from './manifest.js';

export interface Tools {
  llamaSource: string;
  python: string;
}

const packageFolder = (name: string): string => join(dirname(createRequire(import.meta.url).resolve(name)), '..');
const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

async function run(program: string, args: string[], failure: string, cure: string): Promise<void> {
  try {
    await promisify(execFile)(program, args, { maxBuffer: 1 << 26 });
  } catch (error) {
    throw new Refusal(`${failure}:\n${messageOf(error).trim().split('\n').slice(-6).join('\n')}`, cure);
  }
}

export async function prepareTools(modelsFolder: string): Promise<Tools> {
  const folder = join(modelsFolder, 'converter');
  await run(
    'sh',
    [beside('llama-source.sh'), join(packageFolder('node-llama-cpp'), 'llama/gitRelease.bundle'), folder],
    'The converter cannot be set up',
    'It needs git, python3 with venv (on Debian: apt-get install git python3-venv), and pip must reach its index.',
  );
  return { llamaSource: join(folder, 'llama.cpp'), python: join(folder, 'venv/bin/python') };
}

/** The llama.cpp library that runs the models also quantises them. */
export function libllama(): string {
  const platform = `${process.platform}-${process.arch}`;
  const folder = join(packageFolder(`@node-llama-cpp/${platform}`), 'bins', platform);
  return join(folder, readdirSync(folder).find((name) => name.startsWith('libllama.')) ?? 'libllama.so');
}

export async function convert(
  { python, llamaSource }: Tools,
  { architecture, pre_tokenizer, quantisation }: NonNullable<KnownModel['convert']>,
  source: string,
  out: string,
): Promise<void> {
  await run(
    python,
    [beside('convert.py'), llamaSource, libllama(), source, architecture, pre_tokenizer, quantisation, out],
    'The conversion failed',
    'It needs free disk space of about one and a half times the download. Pull again; the download is kept.',
  );
}
