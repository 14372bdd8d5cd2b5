/** The lab's folder on this machine, and the programs that work on it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../../../appliance/sdk.js';

export const LAB_FOLDER = '/var/lib/libvirt/images/stigwright-lab';
export const LAB_URI = 'qemu:///system';
/** Ctrl-C ends a lab command outright, and the next one picks up what it left. */
export const NEVER = new AbortController().signal;

export function recipe(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

/** Its output goes to standard error. `doing` completes "Could not ...". */
export async function runProgram(doing: string, program: string, args: string[]): Promise<void> {
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  const child = spawn(program, args, { env, stdio: ['ignore', 2, 2] });
  const [code] = await once(child, 'exit').catch(() => [127]);
  if (code === 0) return;
  throw new Refusal(
    `Could not ${doing}.`,
    code === 127
      ? 'A program is missing. scripts/setup.sh installs what the lab needs.'
      : 'The lines above say why. Mend that and run the command again.',
  );
}
