import type { SshConfig } from './config.js';
import { type Connection, Endpoint, LoginFailure, RATE_LIMIT, UnknownHostKey } from './connection.js';
import { locate, readPassword } from './credentials.js';
import { byPassword } from './password.js';
import { RootShell } from './shell.js';
import type { Command, Guest, Login, Outcome } from './types.js';
import { Queue, pause } from './timing.js';

export class SshGuest implements Guest {
  private readonly endpoint: Endpoint;
  private readonly queue = new Queue();
  private shell: RootShell | undefined;
  private sudoPassword: string | undefined;
  /** Called for each working connection. It returns Bash that goes before every command on it. */
  onConnect?: (connection: Connection) => Promise<string>;
  private preamble = '';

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
          this.preamble = (await this.onConnect?.(this.shell.connection)) ?? '';
        }
        return await this.shell.run({ ...command, script: this.preamble + command.script }, signal);
      } catch (error) {
        this.disconnect();
        throw error;
      }
    }, signal);
  }

  async login(signal: AbortSignal): Promise<Login> {
    let login = await this.tryLogin(signal);
    // First for an sshd that is reloading. Then for a firewall's rate limit, which other clients on this address
    // count against too, and which each try renews.
    for (const seconds of [3, RATE_LIMIT.seconds]) {
      if (login.ok || login.stage !== 'connect') break;
      await pause(seconds, signal);
      login = await this.tryLogin(signal);
    }
    return login;
  }

  async tryPassword(signal: AbortSignal): ReturnType<Guest['tryPassword']> {
    const password = this.password();
    if (password === undefined) return 'no password';
    const { handler, sent } = byPassword(this.config.user, password);
    try {
      (await this.endpoint.connect(signal, handler)).close();
      return 'accepted';
    } catch (error) {
      if (error instanceof LoginFailure && error.stage === 'key') return sent() ? 'refused' : 'not offered';
      throw error;
    }
  }

  pulse(): void {
    if (this.shell?.alive) this.shell.pulse();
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
    const account = { user: this.config.user, password: this.password(), role: this.config.sudo_role };
    const connection = await this.endpoint.connect(signal);
    try {
      return await RootShell.open(connection, account, signal);
    } catch (error) {
      connection.close();
      throw error;
    }
  }
}
