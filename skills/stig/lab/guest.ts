/** What a lab guest is, whether a VM or a container runs it. */
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Outage, Refusal, note } from '../../../appliance/sdk.js';
import { type Element, child, children } from '../xml/parse.js';
import { type SshConfig, SshGuest, waitForGuest } from '../host/ssh/index.js';
import { outputOf } from '../host/ssh/scripts.js';
import type { Command, Guest } from '../host/ssh/types.js';
import { NEVER, recipe } from './host.js';
import { installPackages } from './install/install.js';
import { OWN_IMAGE } from './kinds.js';
import { LIVED_IN_PACKAGES, livedInCommand } from './lived-in/lived-in.js';
import { movingIn } from './own-image.js';

const NAMESPACE = 'urn:stigwright:lab:1';
const BOOT_SECONDS = 600;
export const KEY = 'id_ecdsa';
export const HEALTH_CHECK = { name: 'mission service', command: '/usr/local/bin/mission-check' };

export interface Description {
  name: string;
  port: number;
  kind: string;
  /** The folder of its image, which also holds its keys and its sudo password. */
  base: string;
}

export async function requireFreePort(port: number): Promise<void> {
  const server = createServer();
  await new Promise((resolve, reject) => {
    const cure = 'Stop what listens there, or make a guest with another --name and --port.';
    server.once('error', () => reject(new Refusal(`Port ${port} on 127.0.0.1 is taken.`, cure)));
    server.listen(port, '127.0.0.1', () => server.close(resolve));
  });
}

/** The metadata that marks a libvirt domain as a lab guest, and names its base image, port and kind. */
export function markOf(definition: Element): Element | undefined {
  return children(child(definition, 'metadata')).find(({ ns }) => ns === NAMESPACE);
}

/** Undefined for a domain that is no lab guest. */
export function labKindOf(definition: Element): string | undefined {
  const mark = markOf(definition);
  return mark && (mark.attributes.kind ?? 'plain');
}

const scriptOf = (name: string): string => readFileSync(recipe(name), 'utf8');

export abstract class LabGuest {
  readonly name: string;
  readonly port: number;
  readonly kind: string;
  readonly base: string;

  constructor({ name, port, kind, base }: Description) {
    this.name = name;
    this.port = port;
    this.kind = kind;
    this.base = base;
  }

  /** The tables under [stig] that say how this guest is snapshotted or cloned. */
  abstract readonly tables: object;
  protected abstract readonly consoleLog: string;

  /** Leaves the guest running, with whatever has been done to it. `timers` turns its periodic jobs on. */
  abstract start(timers: boolean): Promise<void>;
  abstract reset(): Promise<void>;
  /** Asks first, so that the guest's disk keeps what it had only cached. */
  abstract stop(): Promise<void>;
  /** The base image stays, for other guests. */
  abstract delete(): Promise<void>;

  get ssh(): SshConfig & { key: string; sudo_password_file: string } {
    return {
      host: '127.0.0.1',
      port: this.port,
      user: 'engineer',
      key: join(this.base, KEY),
      sudo_password_file: join(this.base, 'sudo-password'),
      host_keys: readFileSync(join(this.base, 'host-keys'), 'utf8').trim().split('\n'),
    };
  }

  async whenUp(work: (guest: SshGuest) => Promise<void>): Promise<void> {
    const guest = new SshGuest(this.ssh, '.');
    try {
      await waitForGuest(guest, BOOT_SECONDS, NEVER);
      await work(guest);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      throw new Refusal(
        `${this.name} runs, but cannot be used. ${error.message}`,
        `\`lab reset\` restores the pristine guest. Its console is in ${this.consoleLog}.`,
      );
    } finally {
      guest.disconnect();
    }
  }

  /** Makes a guest that has booted for the first time what its kind promises. */
  protected async settle(guest: Guest): Promise<void> {
    if (this.kind === OWN_IMAGE) {
      const trouble = 'could not install a scanner. It may need a subscription or a mirror, by --cloud-config';
      await this.must(guest, { ...(await movingIn(guest)), seconds: 3600 }, trouble);
    }
    const script = `systemctl is-system-running --wait; sync -f /; ${HEALTH_CHECK.command}`;
    await this.must(guest, { script }, 'its mission service does not answer');
    if (this.kind !== 'lived-in') return;
    await this.must(guest, { script: scriptOf('lived-in/prepare.sh') }, 'its packages could not be configured');
    note('Installing PostgreSQL, nginx and a directory. In a VM without KVM this takes several minutes.');
    await installPackages(this, LIVED_IN_PACKAGES);
    await this.must(guest, await livedInCommand(), 'its people and jobs could not be added');
    await this.must(guest, { script: 'lived-in-check && sync -f /' }, 'its people and jobs do not work');
  }

  protected turnTimersOn(guest: Guest): Promise<void> {
    return this.must(guest, { script: scriptOf('timers-on.sh') }, 'its periodic timers could not be turned on');
  }

  private async must(guest: Guest, command: Omit<Command, 'seconds'> | Command, trouble: string): Promise<void> {
    const outcome = await guest.run({ seconds: BOOT_SECONDS, ...command }, NEVER);
    if (outcome.code === 0) return;
    throw new Refusal(
      `${this.name} booted, but ${trouble}: ${outputOf(outcome)}`,
      'Run `lab down --delete`, then `lab up`.',
    );
  }
}
