/** One lab guest. Its domain's metadata marks it as a lab, and names its base image, port and kind. */
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Outage, Refusal, note } from '../../../appliance/sdk.js';
import { type Element, child, children } from '../xml/parse.js';
import { type SshConfig, SshGuest, setClock, waitForGuest } from '../host/ssh/index.js';
import { outputOf } from '../host/ssh/scripts.js';
import type { Command } from '../host/ssh/types.js';
import { Virsh } from '../host/hypervisor/virsh.js';
import { LAB_FOLDER, LAB_URI, NEVER, recipe, runProgram } from './host.js';
import { ensureImage } from './image.js';
import { KINDS, OWN_IMAGE } from './kinds.js';
import { movingIn } from './own-image.js';

const NAMESPACE = 'urn:stigwright:lab:1';
const PRISTINE = 'pristine';
const BOOT_SECONDS = 600;
export const HEALTH_CHECK = { name: 'mission service', command: '/usr/local/bin/mission-check' };

async function requireFreePort(port: number): Promise<void> {
  const server = createServer();
  await new Promise((resolve, reject) => {
    const cure = 'Stop what listens there, or make a guest with another --name and --port.';
    server.once('error', () => reject(new Refusal(`Port ${port} on 127.0.0.1 is taken.`, cure)));
    server.listen(port, '127.0.0.1', () => server.close(resolve));
  });
}

function markOf(definition: Element): Element | undefined {
  return children(child(definition, 'metadata')).find(({ ns }) => ns === NAMESPACE);
}

/** Undefined for a domain that is no lab guest. */
export function labKindOf(definition: Element): string | undefined {
  const mark = markOf(definition);
  return mark && (mark.attributes.kind ?? 'plain');
}

export class LabGuest {
  private constructor(
    readonly name: string,
    readonly port: number,
    readonly kind: string,
    private readonly base: string,
    private readonly machine: Virsh,
  ) {}

  /** Refuses a domain that `lab up` did not make, so that no lab command can touch a real VM. */
  static async find(name: string): Promise<LabGuest | undefined> {
    const machine = new Virsh({ domain: name, uri: LAB_URI }, '.');
    if (!(await machine.domains(NEVER)).includes(name)) return undefined;
    const { base, port, kind = 'plain' } = markOf(await machine.definition(NEVER))?.attributes ?? {};
    if (base && port) return new LabGuest(name, Number(port), kind, base, machine);
    throw new Refusal(
      `The domain ${name} is not a lab guest, so lab commands leave it alone.`,
      'Use the config that `lab up` wrote, or give `lab up` another --name and --config.',
    );
  }

  /** `inputs` are the user's own image and its cloud-config. */
  static async create(name: string, port: number, kind: string, inputs: string[]): Promise<LabGuest> {
    await requireFreePort(port);
    const { image = 'cloud', mebibytes = 2048 } = KINDS[kind] ?? {};
    const base = await ensureImage(image, inputs);
    await runProgram(`define ${name}`, 'bash', [
      recipe('define-guest.sh'),
      base,
      name,
      String(port),
      kind,
      String(mebibytes),
    ]);
    return new LabGuest(name, port, kind, base, new Virsh({ domain: name, uri: LAB_URI }, '.'));
  }

  get ssh(): SshConfig & { key: string; sudo_password_file: string } {
    return {
      host: '127.0.0.1',
      port: this.port,
      user: 'engineer',
      key: join(this.base, 'id_ecdsa'),
      sudo_password_file: join(this.base, 'sudo-password'),
      host_keys: readFileSync(join(this.base, 'host-keys'), 'utf8').trim().split('\n'),
    };
  }

  /** Leaves the guest running, with whatever has been done to it, and with a pristine snapshot. */
  async start(): Promise<void> {
    const state = await this.machine.state(NEVER);
    if (state === 'shut off') {
      await requireFreePort(this.port);
      note(`Booting ${this.name}. Without KVM this takes a minute or two.`);
    }
    const isNew = !(await this.machine.snapshots(NEVER)).includes(PRISTINE);
    await this.machine.ensureRunning(NEVER);
    await this.whenUp(async (guest) => {
      if (state === 'paused') await setClock(guest, NEVER);
      if (isNew) await this.settle(guest);
    });
    if (isNew) await this.machine.snapshot(PRISTINE, NEVER);
  }

  async reset(): Promise<void> {
    const snapshots = await this.machine.snapshots(NEVER);
    if (!snapshots.includes(PRISTINE)) {
      throw new Refusal(`${this.name} has no pristine snapshot.`, 'Run `lab down --delete`, then `lab up`.');
    }
    await this.machine.restore(PRISTINE, NEVER);
    for (const name of snapshots) if (name.startsWith('stigwright-')) await this.machine.dropSnapshot(name, NEVER);
    await this.whenUp((guest) => setClock(guest, NEVER));
  }

  /** Asks first, so that the guest's disk keeps what it had only cached. */
  async stop(): Promise<void> {
    await runProgram(`stop ${this.name}`, 'bash', [recipe('stop-guest.sh'), this.name, '90']);
  }

  /** The base image stays, for other guests. */
  async delete(): Promise<void> {
    await runProgram(`stop ${this.name}`, 'bash', [recipe('stop-guest.sh'), this.name, '0']);
    const undefine = ['undefine', '--domain', this.name, '--snapshots-metadata', '--managed-save'];
    await runProgram(`delete ${this.name}`, 'virsh', ['--quiet', '--connect', LAB_URI, ...undefine]);
    rmSync(join(LAB_FOLDER, `${this.name}.qcow2`), { force: true });
  }

  private async settle(guest: SshGuest): Promise<void> {
    const must = async (script: string, trouble: string, more?: Partial<Command>): Promise<void> => {
      const outcome = await guest.run({ script, seconds: BOOT_SECONDS, ...more }, NEVER);
      if (outcome.code === 0) return;
      throw new Refusal(
        `${this.name} booted, but ${trouble}: ${outputOf(outcome)}`,
        'Run `lab down --delete`, then `lab up`.',
      );
    };
    if (this.kind === OWN_IMAGE) {
      const { script, ...more } = await movingIn(guest);
      const trouble = 'could not install a scanner. It may need a subscription or a mirror, by --cloud-config';
      await must(script, trouble, { ...more, seconds: 3600 });
    }
    await must(
      `systemctl is-system-running --wait; sync; ${HEALTH_CHECK.command}`,
      'its mission service does not answer',
    );
    if (this.kind !== 'lived-in') return;
    const [moveIn = '', check] = ['move-in', 'check'].map((name) =>
      readFileSync(recipe(`lived-in/${name}.sh`), 'utf8'),
    );
    await must(moveIn, 'its people and jobs could not be added', { input: check });
    await must('lived-in-check && sync', 'its people and jobs do not work');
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
        `\`lab reset\` restores the pristine guest. Its console is in /var/log/libvirt/qemu/${this.name}-console.log.`,
      );
    } finally {
      guest.disconnect();
    }
  }
}
