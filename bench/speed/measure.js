// What the scripts in this folder share. They use dist/, so run `npm run build` first.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';

/** In milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

/** Of an even number of values, the lower of the middle two. */
export const median = (values) => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

export const machine = () => `${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`;

const ticksPerSecond = Number(execFileSync('getconf', ['CLK_TCK']));

/** A process's user and system time. */
export function processorSeconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11);
  return (Number(user) + Number(system)) / ticksPerSecond;
}

/** A new folder, which is removed when the script ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'stigwright-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  return folder;
}

/** Where the repo skill keeps a target's journal, under the folder of a config. */
export const homeOf = (folder, target) => join(folder, 'state/targets', target, 'repo');
