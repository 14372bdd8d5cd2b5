/** What the rest of the skill needs from the guest and from its hypervisor. */

export interface Command {
  /** Bash, run as root with `args` as its positional parameters, umask 022, LC_ALL=C and no terminal. */
  script: string;
  args?: string[];
  /** Standard input; without it, /dev/null. */
  input?: Uint8Array | string;
  /** Then the command and its children are killed, on the guest. */
  seconds: number;
  /** For each of the two streams, 64 KiB unless given. More is cut; a flood of far more kills the command. */
  maxBytes?: number;
}

export interface Outcome {
  code: number;
  stdout: Buffer;
  stderr: Buffer;
  truncated: boolean;
  stopped?: 'time' | 'flood';
}

/** How far a new login got. */
export type Login = { ok: true } | { ok: false; stage: 'connect' | 'host key' | 'key' | 'sudo'; detail: string };

export interface Guest {
  /** Connects when needed. A lost connection throws `Outage('ssh')`; an unknown host key throws `Refusal`. */
  run(command: Command, signal: AbortSignal): Promise<Outcome>;
  /** Proves a new connection, login and sudo, and leaves the working connection alone. */
  login(signal: AbortSignal): Promise<Login>;
  /** Logs in with the account's password instead of its key, as a person would. */
  tryPassword(signal: AbortSignal): Promise<'accepted' | 'refused' | 'not offered' | 'no password'>;
  /** Tells the dead man's timer that the appliance is still there. It opens no connection. */
  pulse(): void;
  /** Drops the working connection, which a restore or a reboot has made stale. */
  disconnect(): void;
}

export interface DomainFacts {
  uuid: string;
  /** False where the processor is emulated, which makes everything in the guest many times slower. */
  accelerated: boolean;
}

/** An unreachable libvirt throws `Outage('hypervisor')`; an unknown domain throws `Refusal`. */
export interface Machine {
  facts(signal: AbortSignal): Promise<DomainFacts>;
  /** Refuses a domain that cannot take and restore an internal snapshot. */
  requireSnapshots(signal: AbortSignal): Promise<void>;
  /** In libvirt's words: "running", "shut off", "paused". */
  state(signal: AbortSignal): Promise<string>;
  snapshot(name: string, signal: AbortSignal): Promise<void>;
  snapshots(signal: AbortSignal): Promise<string[]>;
  dropSnapshot(name: string, signal: AbortSignal): Promise<void>;
  /** Leaves the domain running, whatever state it was in. */
  restore(name: string, signal: AbortSignal): Promise<void>;
  ensureRunning(signal: AbortSignal): Promise<void>;
  space(signal: AbortSignal): Promise<{ free: number; each: number }>;
  /** The end of the serial console's log; empty where the domain keeps none. */
  console(signal: AbortSignal): Promise<string>;
  close(): void;
}
