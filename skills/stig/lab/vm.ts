/** A lab guest that libvirt runs. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, note } from '../../../appliance/sdk.js';
import { setClock } from '../host/ssh/index.js';
import { Virsh } from '../host/hypervisor/virsh.js';
import { LabGuest, markOf, requireFreePort } from './guest.js';
import { LAB_FOLDER, LAB_URI, NEVER, recipe, runProgram } from './host.js';
import { ensureImage, ensureVmDisk } from './image.js';
import { KINDS } from './kinds.js';

const PRISTINE = 'pristine';

const startLibvirt = (): Promise<void> => runProgram('start libvirt', 'bash', [recipe('start-libvirt.sh')]);

export class LabVm extends LabGuest {
  readonly tables = { vm: { domain: this.name, uri: LAB_URI } };
  protected readonly consoleLog = `/var/log/libvirt/qemu/${this.name}-console.log`;
  private readonly machine = new Virsh(this.tables.vm, '.');

  /** Refuses a domain that `lab up` did not make, so that no lab command can touch a real VM. */
  static async find(name: string): Promise<LabVm | undefined> {
    await startLibvirt();
    const machine = new Virsh({ domain: name, uri: LAB_URI }, '.');
    if (!(await machine.domains(NEVER)).includes(name)) return undefined;
    const { base, port, kind = 'plain' } = markOf(await machine.definition(NEVER))?.attributes ?? {};
    if (base && port) return new LabVm({ name, port: Number(port), kind, base });
    throw new Refusal(
      `The domain ${name} is not a lab guest, so lab commands leave it alone.`,
      'Use the config that `lab up` wrote, or give `lab up` another --name and --config.',
    );
  }

  /** `inputs` are the user's own image and its cloud-config. */
  static async create(name: string, port: number, kind: string, inputs: string[]): Promise<LabVm> {
    await requireFreePort(port);
    const { image = 'cloud', mebibytes = 2048, uefi, locked } = KINDS[kind] ?? {};
    const base = await ensureImage(image, inputs);
    const disk = await ensureVmDisk(base, image, locked);
    const args = [disk, name, String(port), kind, String(mebibytes), uefi ? 'uefi' : 'bios'];
    await runProgram(`define ${name}`, 'bash', [recipe('define-guest.sh'), ...args]);
    return new LabVm({ name, port, kind, base });
  }

  async start(timers: boolean): Promise<void> {
    const state = await this.machine.state(NEVER);
    if (state === 'shut off') {
      await requireFreePort(this.port);
      note(`Booting ${this.name}. Without KVM this takes a minute or two.`);
    }
    const isNew = !(await this.machine.snapshots(NEVER)).includes(PRISTINE);
    await this.machine.ensureRunning(NEVER);
    if (KINDS[this.kind]?.locked) {
      await runProgram(`unlock ${this.name}`, 'bash', [recipe('unlock.sh'), this.name, this.ssh.sudo_password_file]);
    }
    await this.whenUp(async (guest) => {
      if (state === 'paused') await setClock(guest, NEVER);
      if (isNew) await this.settle(guest);
      if (timers || (isNew && this.kind === 'lived-in')) await this.turnTimersOn(guest);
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

  async stop(): Promise<void> {
    await runProgram(`stop ${this.name}`, 'bash', [recipe('stop-guest.sh'), this.name, '90']);
  }

  async delete(): Promise<void> {
    await runProgram(`stop ${this.name}`, 'bash', [recipe('stop-guest.sh'), this.name, '0']);
    const undefine = ['undefine', '--domain', this.name, '--snapshots-metadata', '--managed-save', '--nvram'];
    await runProgram(`delete ${this.name}`, 'virsh', ['--quiet', '--connect', LAB_URI, ...undefine]);
    rmSync(join(LAB_FOLDER, `${this.name}.qcow2`), { force: true });
  }
}
