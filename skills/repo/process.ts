import { spawn } from 'node:child_process';
import { dirname } from 'node:path';

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

export interface Finished {
  /** Absent when it could not start, was killed, hung or flooded; `stderr` then ends with the cause. */
  code?: number;
  stdout: string;
  stderr: string;
}

/** Git must find no repository but the one in `folder`, even when this runs from a hook or inside another one. */
function environment(folder: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH)|^FORCE_COLOR$/.test(name));
  return { ...Object.fromEntries(kept), GIT_CEILING_DIRECTORIES: dirname(folder), NO_COLOR: '1' };
}

/** Runs a program in a process group of its own, so that stopping it stops its children too. */
export function execute(argv: string[], folder: string, seconds: number, signal: AbortSignal): Promise<Finished> {
  signal.throwIfAborted();
  const [program = '', ...args] = argv;
  const child = spawn(program, args, {
    cwd: folder,
    env: environment(folder),
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let size = 0;
  let trouble: string | undefined;

  function stop(cause: string): void {
    trouble ??= cause;
    try {
      if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It ended by itself in the meantime.
    }
    child.stdout.destroy();
    child.stderr.destroy();
  }

  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) stop('it printed more than 32 MiB');
      else chunks[name].push(chunk);
    });
  }
  const timer = setTimeout(() => stop(`it did not end within ${seconds} seconds`), seconds * 1000);
  const abort = (): void => stop('it was interrupted');
  signal.addEventListener('abort', abort);
  child.on('error', (error) => (trouble = error.message));

  return new Promise((resolve, reject) => {
    child.on('close', (code, killedBy) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      if (signal.aborted) return reject(signal.reason as Error);
      const stdout = Buffer.concat(chunks.stdout).toString();
      const stderr = Buffer.concat(chunks.stderr).toString();
      if (trouble === undefined && code !== null) return resolve({ code, stdout, stderr });
      resolve({ stdout, stderr: `${stderr}\n${program}: ${trouble ?? `it was ended by ${killedBy}`}` });
    });
  });
}
