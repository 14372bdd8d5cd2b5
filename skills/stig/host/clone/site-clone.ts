/** A throwaway copy of a server that the site's own commands make and remove. It has no snapshots. */
import { Outage, Refusal, execute, note, oneLine, withLock } from '../../../../appliance/sdk.js';
import { type CloneConfig, type SshConfig, type VmConfig, lockKey } from '../ssh/config.js';
import { SshGuest } from '../ssh/guest.js';
import type { Guest } from '../ssh/types.js';
import { bootId, waitForGuest } from '../ssh/wait.js';

export class SiteClone {
  /** How the clone is reached, in place of the server's own settings. */
  readonly ssh: SshConfig;
  readonly vm = undefined;
  readonly repositories?: string[];
  private made = false;
  /** Also a `make` that fails or is stopped may leave something behind. */
  private mayExist = false;

  constructor(
    private readonly server: { ssh: SshConfig; vm?: VmConfig },
    private readonly config: CloneConfig,
    private readonly baseDir: string,
  ) {
    const { ssh } = server;
    const { host, port = ssh.port, jump = ssh.jump, host_keys = ssh.host_keys } = config;
    this.ssh = { ...ssh, host, port, jump, host_keys };
    this.repositories = config.repositories;
    if (lockKey(this) === lockKey({ ssh })) throw this.isServer('has the same address');
  }

  /** Returns once `guest`, which reaches the clone, runs commands and is known not to be the server. */
  async start(guest: Guest, bootSeconds: number, signal: AbortSignal): Promise<void> {
    if (!this.made) await withLock(lockKey(this.server), () => this.make(signal));
    this.made = true;
    try {
      await waitForGuest(guest, bootSeconds, signal);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      throw new Refusal(
        `The clone does not let us in, with no change made. ${error.message}`,
        'Check that stig.clone.make boots it, and that its SSH answers at stig.clone.host and stig.clone.port.',
      );
    }
    await guest.run({ script: 'systemctl is-system-running --wait', seconds: bootSeconds }, signal);
    await this.requireOtherMachine(guest, signal);
  }

  async remove(): Promise<void> {
    if (!this.mayExist) return;
    this.made = this.mayExist = false;
    const failure = await this.run('remove', new AbortController().signal);
    if (failure)
      note(`The clone may still be there, with a copy of the server's data. The next rehearsal removes it. ${failure}`);
  }

  private async make(signal: AbortSignal): Promise<void> {
    // A rehearsal that was killed has left its clone, with its changes.
    const left = await this.run('remove', signal);
    if (left) throw new Refusal(left, 'It runs before each rehearsal too, so it must succeed where there is no clone.');
    note('Making the clone with stig.clone.make.');
    this.mayExist = true;
    const failure = await this.run('make', signal);
    if (failure) throw new Refusal(failure, "Try the command by hand, in the config's folder.");
  }

  /** Returns what went wrong, if anything did. */
  private async run(which: 'make' | 'remove', signal: AbortSignal): Promise<string | undefined> {
    const invocation = { cwd: this.baseDir, env: process.env, seconds: this.config.command_seconds };
    const { code, stdout, stderr } = await execute(this.config[which], invocation, signal);
    if (code === 0) return undefined;
    const said = oneLine(`${stdout}${stderr}`.slice(-500), 500) || 'it printed nothing';
    return `stig.clone.${which} failed${code ? ` with exit code ${code}` : ''}: ${said}`;
  }

  /** The clone is asked before and after the server, since one machine that reboots in between gives two ids too. */
  private async requireOtherMachine(clone: Guest, signal: AbortSignal): Promise<void> {
    const server = new SshGuest(this.server.ssh, this.baseDir);
    try {
      const before = await bootId(clone, signal);
      if (before === (await bootId(server, signal))) throw this.isServer('has the same boot id');
      if (before !== (await bootId(clone, signal))) throw new Outage('ssh', 'The clone has just rebooted.');
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      throw new Refusal(
        `The clone cannot be told from the server itself, so no change was made. ${error.message}`,
        'Both must answer on SSH when a rehearsal begins.',
      );
    } finally {
      server.disconnect();
    }
  }

  private isServer(evidence: string): Refusal {
    return new Refusal(
      `The clone at ${this.ssh.host}:${this.ssh.port} may be the server itself: it ${evidence}. No change was made.`,
      "Set stig.clone.host and stig.clone.port to the clone's own address. A clone of the server's memory must boot anew.",
    );
  }
}
