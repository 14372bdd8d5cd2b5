/** SSH connections with pinned host keys, for the guest, a remote hypervisor and jump hosts. */
import { createHash } from 'node:crypto';
import { Socket } from 'node:net';
import ssh2, { type AuthHandlerMiddleware, type ClientChannel, type ServerHostKeyAlgorithm } from 'ssh2';
import { Outage, Refusal } from '../../../../appliance/sdk.js';
import type { EndpointConfig } from './config.js';
import { proofOf } from './credentials.js';
import { pause, within } from './timing.js';

/** `ufw limit` rejects the sixth connection within 30 seconds. */
export const RATE_LIMIT = { connections: 5, seconds: 32 };
/** A restored guest under emulation is slow to greet, and each abandoned try adds to its load. */
const GREETING_SECONDS = 45;
const LOGIN_SECONDS = 90;
/** A busy emulated guest, or one paused for a snapshot, can be silent for a long time. */
const KEEPALIVE = { keepaliveInterval: 10_000, keepaliveCountMax: 9 };

export class LoginFailure extends Outage {
  constructor(
    service: string,
    readonly stage: 'connect' | 'key' | 'sudo',
    message: string,
  ) {
    super(service, message);
  }
}

export class UnknownHostKey extends Refusal {
  /** The key that it offered instead. */
  offered?: Buffer;
}

/** For a POSIX shell. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

function algorithmsFor(pin: string): ServerHostKeyAlgorithm[] {
  const [type] = pin.split(' ');
  return type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256'] : [type as ServerHostKeyAlgorithm];
}

/** As `ssh-keygen -l` prints it. */
export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

function describeKey(key: Buffer): string {
  const parsed = ssh2.utils.parseKey(key);
  return `"${parsed instanceof Error ? 'unknown' : parsed.type} ${key.toString('base64')}" (${fingerprintOf(key)})`;
}

export class Connection {
  readonly socket = new Socket();
  readonly client = new ssh2.Client();
  /** Resolves with the cause when the connection ends, for whatever reason. */
  readonly lost: Promise<Error & { level?: string }>;
  open = true;

  /** `hop` is the connection to the jump host that this one goes through, and ends with it. */
  constructor(readonly hop?: Connection) {
    this.lost = new Promise((resolve) => {
      const end = (cause: Error): void => {
        this.close();
        resolve(cause);
      };
      // An agent that refuses one key may still have another.
      this.client.on('error', (error) => error.level === 'agent' || end(error));
      void hop?.lost.then(end);
      if (hop) this.client.on('close', () => end(new Error('the connection closed')));
      this.socket.on('error', end).on('close', () => end(new Error('the connection closed')));
    });
  }

  exec(command: string, pty = false): Promise<ClientChannel> {
    return new Promise((resolve, reject) => {
      this.client.exec(command, { pty }, (error, channel) => (error ? reject(error) : resolve(channel)));
    });
  }

  close(): void {
    this.open = false;
    this.socket.destroy();
    this.hop?.close();
  }
}

export class Endpoint {
  readonly address: string;
  private recent: number[] = [];
  private readonly jump?: Endpoint;

  /** `service` names the breaker that an outage counts against, and `table` the settings in messages. */
  constructor(
    private readonly config: EndpointConfig,
    private readonly baseDir: string,
    private readonly service: string,
    private readonly table: string,
  ) {
    this.address = `${config.host}:${config.port}`;
    const last = config.jump?.at(-1);
    this.jump =
      last &&
      new Endpoint(
        { ...last, jump: config.jump?.slice(0, -1) },
        baseDir,
        service,
        `${table.replace(/\.jump$/, '')}.jump`,
      );
  }

  /** Logs in by key, unless `authHandler` has another way. */
  async connect(signal: AbortSignal, authHandler?: AuthHandlerMiddleware): Promise<Connection> {
    const proof = proofOf(this.config, this.baseDir);
    await this.pace(signal);
    const connection = new Connection(await this.jump?.connect(signal));
    const late = (): Error => this.unreachable(`the login took over ${LOGIN_SECONDS} seconds`);
    try {
      await within(this.logIn(connection, authHandler ? { authHandler } : proof), LOGIN_SECONDS, late, signal);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  private async pace(signal: AbortSignal): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      const now = performance.now() / 1000;
      this.recent = this.recent.filter((time) => time > now - RATE_LIMIT.seconds);
      if (this.recent.length < RATE_LIMIT.connections) return void this.recent.push(now);
      await pause(Math.min(...this.recent) + RATE_LIMIT.seconds - now, signal);
    }
  }

  private async logIn(connection: Connection, proof: ssh2.ConnectConfig): Promise<void> {
    const { host, port, user, host_keys: pins } = this.config;
    const { client, socket, hop } = connection;
    const tunnel = hop && (await this.tunnel(hop));
    let stranger: Buffer | undefined;
    // A forwarded port accepts the connection even when nothing is behind it.
    socket.setTimeout(GREETING_SECONDS * 1000, () => {
      if (socket.bytesRead === 0) socket.destroy(new Error(`no answer in ${GREETING_SECONDS} seconds`));
    });
    const ready = new Promise<undefined>((resolve) => client.once('ready', () => resolve(undefined)));
    client.connect({
      sock: tunnel ?? socket.setNoDelay(true).connect(port, host),
      username: user,
      ...proof,
      readyTimeout: 0,
      ...KEEPALIVE,
      algorithms: pins.length > 0 ? { serverHostKey: [...new Set(pins.flatMap(algorithmsFor))] } : {},
      // This must stay synchronous: ssh2 takes a promise for a yes.
      hostVerifier: (key: Buffer): boolean => {
        if (!pins.some((pin) => pin.endsWith(` ${key.toString('base64')}`))) stranger = key;
        return stranger === undefined;
      },
    });
    const failure = await Promise.race([ready, connection.lost]);
    if (!failure) return;
    if (stranger) {
      const refusal = this.unknownKey(`offers the host key ${describeKey(stranger)}, which is not pinned`);
      throw Object.assign(refusal, { offered: stranger });
    }
    if (failure.message.includes('no matching host key')) throw this.unknownKey('offers no host key of a pinned type');
    if (failure.level !== 'client-authentication') throw this.unreachable(failure.message);
    throw new LoginFailure(
      this.service,
      'key',
      `${this.address} refused ${this.config.key ? `the key ${this.config.key}` : "the agent's keys"} for ${user}.`,
    );
  }

  private tunnel({ client }: Connection): Promise<ClientChannel> {
    return new Promise((resolve, reject) => {
      client.forwardOut('127.0.0.1', 0, this.config.host, this.config.port, (error, channel) =>
        error
          ? reject(this.unreachable(`the jump host ${this.jump?.address} does not forward to it: ${error.message}`))
          : resolve(channel),
      );
    });
  }

  private unreachable(why: string): LoginFailure {
    return new LoginFailure(this.service, 'connect', `No SSH connection to ${this.address}: ${why}.`);
  }

  private unknownKey(what: string): UnknownHostKey {
    return new UnknownHostKey(
      `${this.address} ${what}. It may be another machine, or its keys may have changed.`,
      `On that machine's own console, read /etc/ssh/ssh_host_*_key.pub and put those lines in ${this.table}.host_keys.`,
    );
  }
}
