import { Outage } from '../../../appliance/errors.js';
import type { SshConfig } from './config.js';
import { Endpoint, LoginFailure, RATE_LIMIT, UnknownHostKey } from './connection.js';
import { locate, readPassword } from './credentials.js';
import { RootShell } from './shell.js';
import type { Command, Guest, Login, Outcome } from './target.js';
import { Queue, pause } from './waiting.js';

export class SshGuest implements Guest {
  private readonly endpoint: Endpoint;
  private readonly queue = new Queue();
  private shell: RootShell | undefined;
  private sudoPassword: string | undefined;

  /** Paths in `config` are relative to `baseDir`. Nothing is read or connected until it is needed. */
  constructor(
    private readonly config: SshConfig,
    private readonly baseDir: string,
  ) {
    this.endpoint = new Endpoint(config, baseDir, 'ssh', 'stig.ssh');
  }

  password(): string | undefined {
    const file = this.config.sudo_password_file;
    return file === undefined ? undefined : (this.sudoPassword ??= readPassword(locate(this.baseDir, file)));
  }

  /** What must be redacted from anything that is stored or shown. */
  secrets(): string[] {
    const password = this.password();
    return password === undefined ? [] : [password];
  }

  run(command: Command, signal: AbortSignal): Promise<Outcome> {
    return this.queue.add(async () => {
      try {
        if (!this.shell?.alive) {
          this.disconnect();
          this.shell = await this.openShell(signal);
        }
        return await this.shell.run(command, signal);
      } catch (error) {
        this.disconnect();
        throw error;
      }
    }, signal);
  }

  async login(signal: AbortSignal): Promise<Login> {
    const first = await this.tryLogin(signal);
    if (first.ok || first.stage !== 'connect') return first;
    // Other clients on this address count against a firewall's rate limit too, and each try renews it.
    await pause(RATE_LIMIT.seconds, signal);
    return this.tryLogin(signal);
  }

  disconnect(): void {
    this.shell?.close();
    this.shell = undefined;
  }

  private async tryLogin(signal: AbortSignal): Promise<Login> {
    try {
      (await this.openShell(signal)).close();
      return { ok: true };
    } catch (error) {
      if (error instanceof LoginFailure) return { ok: false, stage: error.stage, detail: error.message };
      if (error instanceof UnknownHostKey) return { ok: false, stage: 'host key', detail: error.message };
      throw error;
    }
  }

  private async openShell(signal: AbortSignal): Promise<RootShell> {
    const account = { user: this.config.user, password: this.password() };
    const connection = await this.endpoint.connect(signal);
    try {
      return await RootShell.open(connection, account, signal);
    } catch (error) {
      connection.close();
      throw error;
    }
  }
}

/** Returns once the guest runs commands, as after a boot or a restore. Throws `Outage('ssh')` if it does not in time. */
export async function waitForGuest(guest: Guest, seconds: number, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  let sudoFailures = 0;
  for (;;) {
    try {
      await guest.run({ script: ':', seconds: 60 }, signal);
      return;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      // A shutdown can cut one sudo short. A third wrong password would lock the account.
      if (error instanceof LoginFailure && error.stage === 'sudo' && ++sudoFailures === 2) throw error;
      if (performance.now() > deadline) {
        throw new Outage('ssh', `The guest was not back after ${Math.round(seconds)} seconds. ${error.message}`);
      }
    }
    // Slowly enough to leave room under the rate limit for the login that follows.
    await pause(RATE_LIMIT.seconds / (RATE_LIMIT.connections - 1), signal);
  }
}

/** A restored guest wakes at the time of its snapshot. This sets it to the appliance's time. */
export async function setClock(guest: Guest, signal: AbortSignal): Promise<void> {
  // Connect first, or the time would be stale by the length of a login.
  await guest.run({ script: ':', seconds: 60 }, signal);
  const now = `@${(Date.now() / 1000).toFixed(3)}`;
  const { code, stderr } = await guest.run({ script: 'exec date --set "$1"', args: [now], seconds: 60 }, signal);
  if (code !== 0) throw new Outage('ssh', `Cannot set the guest's clock: ${stderr.toString().trim()}`);
}
