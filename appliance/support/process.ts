import { z } from 'zod';

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

/** A command in the config. A list is a program and its arguments; text is a line for the shell. */
export const commandConfig = z.union(
  [
    z
      .string()
      .min(1)
      .transform((line) => ['sh', '-c', line]),
    z.array(z.string()).min(1),
  ],
  'give a command line, or a list of a program and its arguments',
);

export interface Finished {
  /** Absent when it could not start, was killed, hung or flooded; `stderr` then ends with the cause. */
  code?: number;
  stdout: string;
  stderr: string;
}

export interface Invocation {
  cwd: string;
  env: NodeJS.ProcessEnv;
  seconds: number;
  input?: string;
}

function killGroup(leader: number | undefined): void {
  try {
    if (leader !== undefined) process.kill(-leader, 'SIGKILL');
  } catch {
    // It ended by itself in the meantime.
  }
}

/** Runs a program in a process group of its own, so that stopping it stops its children too. */
export async function execute(
  [program = '', ...args]: string[],
  { cwd, env, seconds, input = '' }: Invocation,
  signal: AbortSignal,
): Promise<Finished> {
  // It is slow to load, and most commands run no program.
  const { execa } = await import('execa');
  signal.throwIfAborted();
  const child = execa(program, args, {
    cwd,
    env,
    input,
    extendEnv: false,
    detached: true,
    reject: false,
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: seconds * 1000,
    cancelSignal: signal,
    killSignal: 'SIGKILL',
  });
  const pipes = [child.stdout, child.stderr];
  // execa only closes a pipe that is flooded, and stops only the program itself.
  for (const pipe of pipes) pipe.on('close', () => pipe.readableEnded || child.kill());
  child.on('exit', () => {
    if (child.killed) killGroup(child.pid);
    // A daemon that it started may hold the pipes open for ever.
    setTimeout(() => setImmediate(() => pipes.forEach((pipe) => pipe.destroy())), 1000).unref();
  });
  const { exitCode, stdout = '', stderr = '', timedOut, isMaxBuffer, signal: killedBy, originalMessage } = await child;
  if (signal.aborted || timedOut || isMaxBuffer) killGroup(child.pid);
  signal.throwIfAborted();
  const cut = (cause: string): Finished => ({ stdout, stderr: `${stderr}\n${program}: ${cause}` });
  if (isMaxBuffer) return cut('it printed more than 32 MiB');
  if (timedOut) return cut(`it did not end within ${seconds} seconds`);
  return exitCode === undefined
    ? cut(originalMessage || `it was ended by ${killedBy}`)
    : { code: exitCode, stdout, stderr };
}
