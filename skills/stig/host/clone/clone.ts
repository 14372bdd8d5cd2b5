/** A throwaway copy of a running server, on the same hypervisor and cut off from its network. */
import { randomInt, randomUUID } from 'node:crypto';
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
import { type ClonePlan, convertedVariables, copyOf, diskName, encryptionOf } from './clone-definition.js';
import { type BootCheck, type Original, placesFor, planClone, withoutSnapshots } from './plan.js';
import { type Obstacle, variablesOf, writableDisks } from '../hypervisor/domain.js';
import { Virsh } from '../hypervisor/virsh.js';

const KEEP = script(import.meta.url, 'keep-clone.sh');

type Places = Pick<ClonePlan, 'folder' | 'log'>;

export class Clone {
  /** How the clone is reached, in place of the server's own settings. */
  readonly ssh: SshConfig;
  /** Absent where the clone has no snapshots. */
  readonly vm?: VmConfig;
  readonly repositories?: string[];
  private readonly name: string;
  private readonly machine: Virsh;
  private end?: () => Promise<void>;
  private started = false;

  static async of(server: { ssh: SshConfig; vm: VmConfig }, baseDir: string, bootCheck: BootCheck): Promise<Clone> {
    const machine = new Virsh(server.vm, baseDir);
    const obstacle = await withoutSnapshots(machine, new AbortController().signal).finally(() => machine.close());
    return new Clone({ ...server, machine, bootCheck }, baseDir, obstacle);
  }

  private constructor(
    private readonly server: Original,
    private readonly baseDir: string,
    private readonly noSnapshots?: Obstacle,
  ) {
    const { ssh, vm, machine } = server;
    this.machine = machine;
    this.repositories = vm.repositories;
    this.name = `stigwright-rehearsal-${sha256(vm.domain).slice(0, 8)}`;
    this.vm = noSnapshots ? undefined : { ...vm, domain: this.name };
    const jump = vm.ssh && [...(vm.ssh.jump ?? []), vm.ssh];
    // Below the ports that Linux gives to outgoing connections.
    this.ssh = { ...ssh, host: '127.0.0.1', port: randomInt(20_000, 32_000), jump };
  }

  /** Refuses what `start` would refuse, and makes nothing. Returns why the clone would have no snapshots. */
  async check(signal: AbortSignal): Promise<Obstacle | undefined> {
    await this.plan(await placesFor(this.server, this.name, signal), signal);
    return this.noSnapshots;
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
    this.started = false;
    this.machine.close();
  }

  private async make(signal: AbortSignal): Promise<void> {
    const places = await placesFor(this.server, this.name, signal);
    // First, since an earlier clone may still take up the room.
    await this.keep(places, signal);
    const { domain, plan, definition } = await this.plan(places, signal);
    if (this.noSnapshots)
      note(`The clone has no snapshots, so its changes are undone: ${this.noSnapshots.what}. ${this.noSnapshots.cure}`);
    await this.machine.withDocument(['define'], definition, signal);
    await this.convertVariables(domain, plan, signal);
    note(`Copying the disks of ${this.server.vm.domain}, which goes on running.`);
    await this.copyDisks(domain, plan, signal);
    note(`Booting the clone ${plan.name}.`);
    await this.withClone((clone) => clone.ensureRunning(signal));
  }

  private plan(places: Places, signal: AbortSignal): ReturnType<typeof planClone> {
    const guest = new SshGuest(this.server.ssh, this.baseDir);
    const chosen = {
      ...places,
      name: this.name,
      uuid: randomUUID(),
      port: this.ssh.port,
      snapshots: !this.noSnapshots,
    };
    return planClone(this.server, guest, chosen, signal).finally(() => guest.disconnect());
  }

  private withClone<T>(work: (clone: Virsh) => Promise<T>): Promise<T> {
    const clone = new Virsh({ ...this.server.vm, domain: this.name }, this.baseDir);
    return work(clone).finally(() => clone.close());
  }

  /** From here on, the hypervisor removes the clone when this process ends, also when it is killed. */
  private async keep({ folder, log }: Places, signal: AbortSignal): Promise<void> {
    await this.end?.();
    const { uri, domain } = this.server.vm;
    const { input, output } = await this.machine.host.hold(
      'bash',
      ['-c', KEEP, 'stigwright-clone', uri, domain, this.name, folder, log],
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
          `The clone ${this.name} may still be there, with a copy of the server's data in ${folder}. The next rehearsal removes it.`,
        );
    };
    if (await within(hear('ready'), 900, late, signal)) return;
    throw new Refusal(
      `No clone can be kept on the hypervisor: ${said.at(-1) ?? 'its shell ended'}.`,
      "Set stig.vm.clone_folder to a folder in which both QEMU and the hypervisor's account may write.",
    );
  }

  private async convertVariables(domain: Element, plan: ClonePlan, signal: AbortSignal): Promise<void> {
    const [from, to] = [variablesOf(domain)?.file, convertedVariables(domain, plan)];
    if (!from || !to) return;
    const convert = ['-c', 'umask 077 && qemu-img convert -U -f raw -O qcow2 "$0" "$1"', from, to];
    const { code, stderr } = await this.machine.host.exec('sh', convert, 120, signal);
    if (code !== 0) throw new Outage('hypervisor', `The UEFI variables could not be copied: ${stderr.trim()}`);
  }

  /** A backup job copies all disks as of one moment, and leaves their chains alone. */
  private async copyDisks(domain: Element, plan: ClonePlan, signal: AbortSignal): Promise<void> {
    const disks = writableDisks(domain).map((disk) =>
      tag(
        'disk',
        { name: diskName(disk), type: 'file' },
        tag('target', { file: copyOf(disk, plan) }, encryptionOf(disk)),
        tag('driver', { type: 'qcow2' }),
      ),
    );
    const job = tag('domainbackup', {}, tag('disks', {}, ...disks));
    await this.machine.withDocument(['backup-begin', '--domain', this.server.vm.domain, '--backupxml'], job, signal);
    while (!/^Job type:\s+None/m.test(await this.machine.onDomain('domjobinfo', [], signal))) await pause(1, signal);
    const ending = await this.machine.onDomain('domjobinfo', ['--completed', '--keep-completed'], signal);
    if (!/^Job type:\s+Completed/m.test(ending))
      throw new Outage('hypervisor', `The disks could not be copied: ${linesOf(ending).join(' ')}`);
  }
}
