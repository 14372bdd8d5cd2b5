/** A throwaway copy of a running server, on the same hypervisor and cut off from its network. */
import { randomInt, randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { Outage, Refusal, note, sha256, withLock } from '../../../../appliance/sdk.js';
import { type SshConfig, type VmConfig, lockKey } from '../ssh/config.js';
import { SshGuest } from '../ssh/guest.js';
import { linesOf, script } from '../ssh/scripts.js';
import { pause, within } from '../ssh/timing.js';
import type { Guest } from '../ssh/types.js';
import { waitForGuest } from '../ssh/wait.js';
import { tag } from '../../xml/write.js';
import type { Element } from '../../xml/parse.js';
import { size } from '../../../../appliance/sdk.js';
import { identify, requireSameMachine } from '../platform/identify.js';
import { type Address, cloneDefinition, copyOf, diskName } from './clone-definition.js';
import { memoryBytes, snapshotStore, writableDisks } from '../hypervisor/domain.js';
import { Virsh } from '../hypervisor/virsh.js';

const KEEP = script(import.meta.url, 'keep-clone.sh');
const ADDRESS = script(import.meta.url, 'address.sh');
/** A run keeps four snapshots at most, each with the clone's memory, and wants room for three more. */
const SNAPSHOTS = 7;
const SPARE_MEMORY = 512 * 2 ** 20;

export class Clone {
  /** How the clone is reached, in place of the server's own settings. */
  readonly ssh: SshConfig;
  readonly vm: VmConfig;
  readonly repositories?: string[];
  private readonly machine: Virsh;
  private end?: () => Promise<void>;
  private started = false;

  constructor(
    private readonly server: { ssh: SshConfig; vm: VmConfig },
    private readonly baseDir: string,
  ) {
    const { ssh, vm } = server;
    this.machine = new Virsh(vm, baseDir);
    this.repositories = vm.repositories;
    this.vm = { ...vm, domain: `stigwright-rehearsal-${sha256(vm.domain).slice(0, 8)}` };
    const jump = vm.ssh && [...(vm.ssh.jump ?? []), vm.ssh];
    // Below the ports that Linux gives to outgoing connections.
    this.ssh = { ...ssh, host: '127.0.0.1', port: randomInt(20_000, 32_000), jump };
  }

  /** Returns once `guest`, which reaches the clone, runs commands. */
  async start(guest: Guest, bootSeconds: number, signal: AbortSignal): Promise<void> {
    if (!this.started) await withLock(lockKey(this.server), () => this.make(signal));
    this.started = true;
    try {
      await waitForGuest(guest, bootSeconds, signal);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      const log = (await this.withClone((clone) => clone.console(signal))).slice(-1500);
      throw new Refusal(
        `The clone does not let us in, with no change made. ${error.message}\nIts console ends:\n${log}`,
        'The server may not survive a reboot as it is, or its boot or our account may need the network. A clone has none, so use a local account.',
      );
    }
    await guest.run({ script: 'systemctl is-system-running --wait', seconds: bootSeconds }, signal);
  }

  async remove(): Promise<void> {
    await this.end?.();
    this.end = undefined;
    this.machine.close();
  }

  private async make(signal: AbortSignal): Promise<void> {
    const { vm } = this.server;
    const state = await this.machine.state(signal);
    if (state !== 'running')
      throw new Refusal(`The domain ${vm.domain} is ${state}.`, 'Start it: a clone is made of a running server.');
    const domain = await this.machine.definition(signal);
    const { file } = snapshotStore(domain);
    const folder = vm.clone_folder ?? (file && dirname(file));
    if (!folder)
      throw new Refusal(
        `The disks of ${vm.domain} are not files.`,
        'Set stig.vm.clone_folder to a folder on the hypervisor, for their copies.',
      );
    await this.keep(folder, signal);
    await this.requireRoom(domain, folder, signal);
    const plan = {
      name: this.vm.domain,
      uuid: randomUUID(),
      folder,
      port: this.ssh.port,
      address: await this.askServer(signal),
    };
    const definition = cloneDefinition(domain, plan);
    note(`Copying the disks of ${vm.domain}, which goes on running.`);
    await this.copyDisks(
      writableDisks(domain).map((disk) => [diskName(disk), copyOf(disk, plan)]),
      signal,
    );
    await this.machine.withDocument(['define'], definition, signal);
    note(`Booting the clone ${plan.name}.`);
    await this.withClone((clone) => clone.ensureRunning(signal));
  }

  private withClone<T>(work: (clone: Virsh) => Promise<T>): Promise<T> {
    const clone = new Virsh(this.vm, this.baseDir);
    return work(clone).finally(() => clone.close());
  }

  /** From here on, the hypervisor removes the clone when this process ends, also when it is killed. */
  private async keep(folder: string, signal: AbortSignal): Promise<void> {
    await this.end?.();
    const { uri, domain } = this.server.vm;
    const { input, output } = await this.machine.host.hold(
      'bash',
      ['-c', KEEP, 'stigwright-clone', uri, domain, this.vm.domain, folder],
      signal,
    );
    input.on('error', () => undefined);
    const lines = createInterface({ input: output })[Symbol.asyncIterator]();
    const said: string[] = [];
    const hear = async (word: string): Promise<boolean> => {
      for (let line = await lines.next(); !line.done; line = await lines.next())
        if (said.push(line.value) && line.value === word) return true;
      return false;
    };
    const late = (): Error => new Outage('hypervisor', 'Removing a clone takes too long.');
    this.end = async () => {
      input.end();
      const removed =
        !said.includes('ready') ||
        (await within(hear('removed'), 900, late, new AbortController().signal).catch(() => false));
      if (!removed)
        note(
          `The clone ${this.vm.domain} may still be there, with a copy of the server's data in ${folder}. The next rehearsal removes it.`,
        );
    };
    if (await within(hear('ready'), 900, late, signal)) return;
    throw new Refusal(
      `No clone can be kept on the hypervisor: ${said.at(-1) ?? 'its shell ended'}.`,
      "Set stig.vm.clone_folder to a folder in which both QEMU and the hypervisor's account may write.",
    );
  }

  private async requireRoom(domain: Element, folder: string, signal: AbortSignal): Promise<void> {
    const memory = memoryBytes(domain);
    const { stdout } = await this.machine.host.exec('cat', ['/proc/meminfo'], 60, signal);
    const available = Number(/MemAvailable:\s*(\d+)/.exec(stdout)?.[1] ?? 0) * 1024;
    if (available < memory + SPARE_MEMORY) {
      throw new Refusal(
        `A clone needs ${size(memory + SPARE_MEMORY)} of memory, and the hypervisor has ${size(available)} to spare.`,
        'Free some memory, or rehearse on a VM like it elsewhere and use `apply --from`.',
      );
    }
    const stats = await this.machine.onDomain('domstats', ['--block', '--backing'], signal);
    const disks = [...stats.matchAll(/\.physical=(\d+)/g)].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
    const [needed, free] = [
      disks + SNAPSHOTS * memory,
      await this.machine.freeBytes({ file: `${folder}/copy` }, signal),
    ];
    if (free >= needed) return;
    throw new Refusal(
      `A clone and its snapshots need ${size(needed)} in ${folder}, where ${size(free)} are free. A full disk could stop the server.`,
      'Free some space, or set stig.vm.clone_folder.',
    );
  }

  private async askServer(signal: AbortSignal): Promise<Address> {
    const { ssh } = this.server;
    const guest = new SshGuest(ssh, this.baseDir);
    try {
      requireSameMachine((await identify(guest, signal))('uuid'), (await this.machine.facts(signal)).uuid, this.server);
      const [listed = '', ...rest] = (await guest.run({ script: ADDRESS, seconds: 600 }, signal)).stdout
        .toString()
        .split('\n');
      const ports = listed.split(' ').filter(Boolean).map(Number);
      const addresses = linesOf(rest.join('\n')).map((line) => line.split(/[/ ]/));
      const [ip, prefix, mac] = addresses.find(([one]) => one === ssh.host) ?? addresses[0] ?? [];
      if (!ip || !mac)
        throw new Refusal('The server has no IPv4 address, by which its clone is reached.', 'Give it one.');
      return { ip, mac, prefix: Number(prefix), port: ports.includes(ssh.port) ? ssh.port : (ports[0] ?? 22) };
    } finally {
      guest.disconnect();
    }
  }

  /** A backup job copies all disks as of one moment, and leaves their chains alone. */
  private async copyDisks(copies: [name: string, file: string][], signal: AbortSignal): Promise<void> {
    const disks = copies.map(([name, file]) =>
      tag('disk', { name, type: 'file' }, tag('target', { file }), tag('driver', { type: 'qcow2' })),
    );
    const job = tag('domainbackup', {}, tag('disks', {}, ...disks));
    await this.machine.withDocument(['backup-begin', '--domain', this.server.vm.domain, '--backupxml'], job, signal);
    while (!/^Job type:\s+None/m.test(await this.machine.onDomain('domjobinfo', [], signal))) await pause(1, signal);
    const ending = await this.machine.onDomain('domjobinfo', ['--completed', '--keep-completed'], signal);
    if (!/^Job type:\s+Completed/m.test(ending))
      throw new Outage('hypervisor', `The disks could not be copied: ${linesOf(ending).join(' ')}`);
  }
}
