/** Asks this machine for its NVIDIA driver, its cards and its CUDA libraries. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execute } from '../../../support/process.js';
import { type Card, LIBRARIES, type Library, type Machine } from './choose.js';

async function linesOf(argv: string[], signal: AbortSignal): Promise<string[]> {
  const { code, stdout } = await execute(argv, { cwd: '/', env: { ...process.env, LC_ALL: 'C' }, seconds: 60 }, signal);
  return code === 0 ? stdout.split('\n').filter(Boolean) : [];
}

export function pathOf(library: Library): string | undefined {
  const folders = createRequire(import.meta.url).resolve.paths('node-llama-cpp') ?? [];
  const holders = folders.flatMap((folder) => [folder, join(folder, 'node-llama-cpp/node_modules')]);
  return holders.map((folder) => join(folder, '@node-llama-cpp', library.package, library.file)).find(existsSync);
}

async function installedAs(library: Library, signal: AbortSignal): Promise<Machine['installed']> {
  const path = pathOf(library);
  if (!path) return [];
  const needs = await linesOf(['ldd', path], signal);
  return [{ library, lacks: needs.flatMap((line) => /^\s*(libcu\S+) => not found/.exec(line)?.[1] ?? []).sort() }];
}

/** CUDA_VISIBLE_DEVICES names cards by number, or by the start of their UUID. */
function isVisible(index: string, uuid: string): boolean {
  const names = process.env.CUDA_VISIBLE_DEVICES?.split(',').map((name) => name.trim());
  return names?.some((name) => name === index || (name.startsWith('GPU-') && uuid.startsWith(name))) ?? true;
}

export async function surveyCuda(signal: AbortSignal): Promise<Machine> {
  const query = (fields: string): Promise<string[]> =>
    linesOf(['nvidia-smi', `--query-gpu=${fields}`, '--format=csv,noheader'], signal);
  // An old driver fails a whole query that asks for the capability.
  const [listed, capabilities, ...installed] = await Promise.all([
    query('index,uuid,driver_version,name'),
    query('compute_cap'),
    ...LIBRARIES.map((library) => installedAs(library, signal)),
  ]);
  const rows = listed.map((line) => line.split(',').map((field) => field.trim()));
  const cards = rows.flatMap(([index = '', uuid = '', , name = ''], at): Card[] =>
    isVisible(index, uuid) ? [{ name, capability: Math.round(Number(capabilities[at]) * 10) || undefined }] : [],
  );
  return { driver: rows[0]?.[2], cards, installed: installed.flat() };
}
