/** Runs programs on the machine that hosts the guest: this one, or another over SSH. */
import { execFile, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { Outage, Refusal, messageOf } from '../../../../appliance/sdk.js';
import { type Connection, type Endpoint, quote } from '../ssh/connection.js';
import { Queue, within } from '../ssh/timing.js';

const MAX_BYTES = 8 * 1024 * 1024;
/** A shell's exit status for a program that it cannot find. */
export const NOT_FOUND = 127;

export interface Exit {
  code: number;
  stdout: string;
  stderr: string;
}

export interface Hypervisor {
  exec(program: string, args: string[], seconds: number, signal: AbortSignal): Promise<Exit>;
  /** Starts a program that is to outlive this process, and that learns of its end from its standard input. */
  hold(program: string, args: string[], signal: AbortSignal): Promise<Held>;
  close(): void;
}

export interface Held {
  input: Writable;
  output: Readable;
}

function overdue(program: string, seconds: number): Outage {
  return new Outage('hypervisor', `${program} gave no answer in ${seconds} seconds.`);
}

export const localHypervisor: Hypervisor = {
  exec(program, args, seconds, signal) {
    const env = { ...process.env, LC_ALL: 'C' };
    const options = { env, signal, timeout: seconds * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_BYTES } as const;
    return new Promise((resolve, reject) => {
      execFile(program, args, options, (error, stdout, stderr) => {
        const code = error?.code === 'ENOENT' ? NOT_FOUND : error ? error.code : 0;
        if (signal.aborted) reject(signal.reason as Error);
        else if (typeof code === 'number') resolve({ code, stdout, stderr });
        else reject(error?.killed ? overdue(program, seconds) : new Outage('hypervisor', messageOf(error)));
      });
    });
  },
  hold(program, args) {
    const child = spawn(program, args, { detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
    child.on('error', (error) => child.stdout.destroy(error));
    return Promise.resolve({ input: child.stdin, output: child.stdout });
  },
  close() {},
};

export class RemoteHypervisor implements Hypervisor {
  private readonly queue = new Queue();
  private connection: Connection | undefined;

  constructor(private readonly endpoint: Endpoint) {}

  exec(program: string, args: string[], seconds: number, signal: AbortSignal): Promise<Exit> {
    // Closing a channel leaves its command running, so the limit is enforced over there too.
    const words = ['env', 'LC_ALL=C', 'timeout', '--signal=KILL', String(seconds + 5), program, ...args];
    return this.queue.add(async () => {
      try {
        if (!this.connection?.open) this.connection = await this.endpoint.connect(signal);
        return await within(collect(this.connection, words), seconds, () => overdue(program, seconds), signal);
      } catch (error) {
        this.close();
        if (signal.aborted || error instanceof Refusal || error instanceof Outage) throw error;
        throw new Outage('hypervisor', `Lost ${this.endpoint.address} while ${program} ran: ${messageOf(error)}`);
      }
    }, signal);
  }

  async hold(program: string, args: string[], signal: AbortSignal): Promise<Held> {
    // On a connection of its own, which no failure of another command closes.
    const connection = await this.endpoint.connect(signal);
    const channel = await connection.exec(`exec ${[program, ...args].map(quote).join(' ')}`);
    channel.on('close', () => connection.close()).stderr.resume();
    return { input: channel, output: channel };
  }

  close(): void {
    this.connection?.close();
  }
}

async function collect(connection: Connection, words: string[]): Promise<Exit> {
  // Whatever the account's profile prints comes before this line.
  const start = '--- stigwright ---';
  const channel = await connection.exec(`echo ${quote(start)}; exec ${words.map(quote).join(' ')}`);
  const heard = { stdout: '', stderr: '' };
  return new Promise((resolve, reject) => {
    const keep = (stream: keyof typeof heard) => (text: string) => {
      heard[stream] += text;
      if (heard[stream].length > MAX_BYTES) reject(new Error('it printed too much'));
    };
    channel.setEncoding('utf8').on('data', keep('stdout')).on('error', reject);
    channel.stderr.setEncoding('utf8').on('data', keep('stderr'));
    channel.on('close', (code: unknown) => {
      const stdout = heard.stdout.slice(heard.stdout.indexOf(start) + start.length + 1);
      if (typeof code === 'number') resolve({ code, stdout, stderr: heard.stderr });
      else reject(new Error('it ended with no exit status'));
    });
    channel.end();
  });
}
