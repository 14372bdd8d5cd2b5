/** One root shell on one channel: sudo once, then the appliance's side of agent.sh. */
import type { ClientChannel } from 'ssh2';
import { Outage, asset } from '../../../../appliance/sdk.js';
import type { Connection } from './connection.js';
import type { Inbox } from './inbox.js';
import { ANNOUNCE, type Account, type Launch, NOISE_BYTES, nonce, runAsRoot } from './sudo.js';
import type { Command, Outcome } from './types.js';
import { within } from './timing.js';

const DEFAULT_BYTES = 64 * 1024;
/** How far past `maxBytes` a stream may run before it counts as a flood. */
const FLOOD_BYTES = 16 * 1024 * 1024;
/** The guest enforces the time limit. This is for a shell that cannot, because it is stuck itself. */
const GRACE_SECONDS = 120;
const SLOWEST_BYTES_A_SECOND = 100_000;

const AGENT = asset(import.meta.url, 'agent.sh');
const RAW = 'stty raw -echo -iexten';
const LAUNCH: Launch = {
  // On a terminal, bash's `read` would turn signal keys back on, so it reads through a pipe.
  script: `[ -t 0 ] && ${RAW} && exec < <(exec cat); ${ANNOUNCE}; read -r -N "$1" agent && eval "$agent"`,
  argument: String(Buffer.byteLength(AGENT)),
  withTerminal: (line) => ({ line: `${RAW}; ${line}`, pty: true }),
};

/** On one line, so that the script's own line numbers hold. */
function bashWord(word: string): string {
  return `$'${word.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;
}

export class RootShell {
  private constructor(
    readonly connection: Connection,
    private readonly channel: ClientChannel,
    private readonly inbox: Inbox,
  ) {}

  /** Throws a `LoginFailure` unless the account gets to be root. */
  static async open(connection: Connection, account: Account, signal: AbortSignal): Promise<RootShell> {
    const { channel, inbox } = await runAsRoot(connection, account, LAUNCH, signal);
    channel.write(AGENT);
    return new RootShell(connection, channel, inbox);
  }

  get alive(): boolean {
    return !this.inbox.ended && this.connection.open;
  }

  /** After a throw the shell is out of step, and must be closed. */
  run(command: Command, signal: AbortSignal): Promise<Outcome> {
    const { args = [], maxBytes = DEFAULT_BYTES } = command;
    const id = nonce();
    const script = Buffer.from(`exec 3<&-; set -- ${args.map(bashWord).join(' ')}; ${command.script}\n`);
    if (script.includes(0)) {
      const stderr = Buffer.from('A script or an argument cannot hold a NUL character.\n');
      return Promise.resolve({ code: 126, stdout: Buffer.alloc(0), stderr, truncated: false });
    }
    const input = Buffer.from(command.input ?? '');
    const seconds = Math.min(Math.ceil(command.seconds), 2 ** 31);
    // One byte more than is wanted shows whether there was more.
    const header = [id, seconds, maxBytes + 1, maxBytes + FLOOD_BYTES, script.length, input.length].join(' ');
    this.channel.write(Buffer.concat([Buffer.from(`\n\n${header}\n`), script, input]));
    const patience = seconds + GRACE_SECONDS + (input.length + maxBytes) / SLOWEST_BYTES_A_SECOND;
    const late = (): Error => new Outage('ssh', 'The guest did not stop a command at its time limit.');
    return within(this.reply(id, maxBytes), patience, late, signal);
  }

  pulse(): void {
    this.channel.write('\n');
  }

  private async reply(id: string, maxBytes: number): Promise<Outcome> {
    await this.upTo(`${id}:out`, NOISE_BYTES);
    const stdout = await this.upTo(`${id}:err`, maxBytes + NOISE_BYTES);
    const stderr = await this.upTo(`${id}:status`, maxBytes + NOISE_BYTES);
    const status = /^(\d+) (no|time|flood)$/.exec((await this.upTo(`${id}:end`, 100)).toString());
    if (!status) throw new Outage('ssh', "The guest's reply to a command was garbled.");
    const [, code, stopped] = status;
    return {
      // A command that was cut short never counts as a success.
      code: Number(code) || (stopped === 'no' ? 0 : 137),
      stdout: stdout.subarray(0, maxBytes),
      stderr: stderr.subarray(0, maxBytes),
      truncated: Math.max(stdout.length, stderr.length) > maxBytes,
      ...(stopped === 'time' || stopped === 'flood' ? { stopped } : {}),
    };
  }

  private async upTo(marker: string, limit: number): Promise<Buffer> {
    const heard = await this.inbox.until([marker], limit);
    if (heard.marker) return heard.before;
    const why = this.connection.open ? 'its root shell ended' : (await this.connection.lost).message;
    throw new Outage('ssh', `Lost the guest during a command: ${why}.`);
  }

  /** The agent ends with its input, and its guard kills the command that it runs. */
  close(): void {
    this.connection.close();
  }
}
