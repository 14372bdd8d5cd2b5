import { dirname } from 'node:path';
import { Outage, Refusal } from '../../../../appliance/sdk.js';
import { type Element, child, parseXml, textOf } from '../../xml/parse.js';
import type { VmConfig } from '../ssh/config.js';
import { Endpoint } from '../ssh/connection.js';
import { consoleLog, memoryBytes, snapshotObstacles, snapshotStore } from './domain.js';
import { type Hypervisor, NOT_FOUND, RemoteHypervisor, localHypervisor } from './host.js';
import type { DomainFacts, Machine } from '../ssh/types.js';
import { pause } from '../ssh/timing.js';

const QUERY_SECONDS = 120;
/** A snapshot writes or reads all of the guest's memory. */
const SNAPSHOT_SECONDS = 1800;
const CONSOLE_BYTES = 16 * 1024;
/** libvirt carries on with the job of a client that was killed, and holds the domain's lock until it is done. */
const BUSY = /cannot acquire state change lock/;

export class Virsh implements Machine {
  readonly host: Hypervisor;

  /** Paths in `config` are relative to `baseDir`. */
  constructor(
    private readonly config: VmConfig,
    baseDir: string,
  ) {
    const { ssh } = config;
    this.host = ssh ? new RemoteHypervisor(new Endpoint(ssh, baseDir, 'hypervisor', 'stig.vm.ssh')) : localHypervisor;
  }

  get domain(): string {
    return this.config.domain;
  }

  async domains(signal: AbortSignal): Promise<string[]> {
    return (await this.virsh(['list', '--all', '--name'], QUERY_SECONDS, signal)).split('\n').filter(Boolean);
  }

  /** The domain's IPv4 addresses, from the first source that knows of any. */
  async addresses(signal: AbortSignal): Promise<string[]> {
    for (const source of ['lease', 'agent', 'arp']) {
      const table = await this.onDomain('domifaddr', ['--source', source], signal).catch((error: unknown) => {
        if (error instanceof Outage) return '';
        throw error;
      });
      const found = [...table.matchAll(/ipv4\s+(?!127\.)([\d.]+)/g)].map(([, address = '']) => address);
      if (found.length > 0) return [...new Set(found)];
    }
    return [];
  }

  /** Takes a snapshot, restores it and drops it. The guest is paused throughout, so there is no write to lose. */
  async rehearse(name: string, signal: AbortSignal): Promise<void> {
    await this.dropSnapshot(name, signal);
    try {
      await this.onDomain('suspend', [], signal);
      await this.onDomain('snapshot-create-as', ['--name', name, '--atomic'], signal, SNAPSHOT_SECONDS);
      if ((await this.state(signal)) !== 'paused') throw new Outage('hypervisor', 'Something else resumed the guest.');
      await this.restore(name, signal);
    } finally {
      await this.ensureRunning(signal);
      await this.dropSnapshot(name, signal);
    }
  }

  async definition(signal: AbortSignal): Promise<Element> {
    return parseXml(await this.onDomain('dumpxml', [], signal), `The definition of ${this.config.domain}`);
  }

  async facts(signal: AbortSignal): Promise<DomainFacts> {
    const domain = await this.definition(signal);
    return { uuid: textOf(child(domain, 'uuid')), accelerated: domain.attributes.type !== 'qemu' };
  }

  async version(signal: AbortSignal): Promise<number[]> {
    const versions = await this.virsh(['version', '--daemon'], QUERY_SECONDS, signal);
    return /daemon: (\d+)\.(\d+)/.exec(versions)?.slice(1).map(Number) ?? [];
  }

  async requireSnapshots(signal: AbortSignal): Promise<void> {
    const obstacles = snapshotObstacles(await this.definition(signal), await this.version(signal));
    if (obstacles.length === 0) return;
    throw new Refusal(
      `The domain ${this.config.domain} cannot take snapshots: ${obstacles.map(({ what }) => what).join('; ')}.`,
      `${obstacles.map(({ cure }) => cure).join(' ')} Or use \`rehearse\` and \`apply\`, which take no snapshot of it.`,
    );
  }

  async state(signal: AbortSignal): Promise<string> {
    return (await this.onDomain('domstate', [], signal)).trim();
  }

  /** Replaces a snapshot of the same name, which an interrupted call may have left. */
  async snapshot(name: string, signal: AbortSignal): Promise<void> {
    // libvirt lists a snapshot before it is complete, and deleting it waits for the job that makes it.
    await this.dropSnapshot(name, signal);
    await this.onDomain('snapshot-create-as', ['--name', name, '--atomic'], signal, SNAPSHOT_SECONDS);
    await this.ensureRunning(signal);
  }

  async snapshots(signal: AbortSignal): Promise<string[]> {
    return (await this.onDomain('snapshot-list', ['--name'], signal)).split('\n').filter((name) => name !== '');
  }

  async dropSnapshot(name: string, signal: AbortSignal): Promise<void> {
    if (!(await this.snapshots(signal)).includes(name)) return;
    await this.onDomain('snapshot-delete', ['--snapshotname', name], signal, SNAPSHOT_SECONDS);
  }

  async restore(name: string, signal: AbortSignal): Promise<void> {
    if (!(await this.snapshots(signal)).includes(name)) {
      throw new Refusal(
        `The domain ${this.config.domain} has no snapshot ${name}.`,
        'It was deleted outside stigwright. `virsh snapshot-list` shows those that are left.',
      );
    }
    await this.onDomain('snapshot-revert', ['--snapshotname', name, '--running', '--force'], signal, SNAPSHOT_SECONDS);
    await this.ensureRunning(signal);
  }

  async ensureRunning(signal: AbortSignal): Promise<void> {
    const state = await this.state(signal);
    if (state === 'running') return;
    try {
      await this.onDomain(state === 'paused' ? 'resume' : 'start', [], signal);
    } catch (error) {
      // The job that had paused it may have ended in the meantime.
      if ((await this.state(signal)) !== 'running') throw error;
    }
  }

  async space(signal: AbortSignal): Promise<{ free: number; each: number }> {
    const domain = await this.definition(signal);
    return { free: await this.freeBytes(snapshotStore(domain), signal), each: memoryBytes(domain) };
  }

  async console(signal: AbortSignal): Promise<string> {
    const log = consoleLog(await this.definition(signal));
    if (log === undefined) return '';
    const tail = await this.host.exec('tail', ['-c', String(CONSOLE_BYTES), '--', log], QUERY_SECONDS, signal);
    return tail.code === 0 ? tail.stdout : `The console log cannot be read: ${tail.stderr.trim()}`;
  }

  close(): void {
    this.host.close();
  }

  async freeBytes({ file, pool }: Record<string, string>, signal: AbortSignal): Promise<number> {
    if (pool !== undefined) {
      const xml = await this.virsh(['pool-dumpxml', '--pool', pool], QUERY_SECONDS, signal);
      return Number(textOf(child(parseXml(xml, `The pool ${pool}`), 'available')));
    }
    if (file === undefined) {
      // qcow2 on a block device or on network storage grows until it fills that volume.
      const sizes = await this.onDomain('domstats', ['--block'], signal);
      const size = (name: string): number => Number(new RegExp(`block\\.0\\.${name}=(\\d+)`).exec(sizes)?.[1] ?? 0);
      return size('physical') - size('allocation');
    }
    const df = await this.host.exec('df', ['-B1', '--output=avail', '--', dirname(file)], QUERY_SECONDS, signal);
    if (df.code !== 0) throw new Outage('hypervisor', `Cannot tell how much space is free: ${df.stderr.trim()}`);
    return Number(df.stdout.trim().split('\n').at(-1));
  }

  onDomain(command: string, args: string[], signal: AbortSignal, seconds = QUERY_SECONDS): Promise<string> {
    return this.virsh([command, '--domain', this.config.domain, ...args], seconds, signal);
  }

  /** For a command whose last argument names a file of XML. */
  withDocument(args: string[], document: string, signal: AbortSignal): Promise<string> {
    return this.virsh(args, QUERY_SECONDS, signal, document);
  }

  private async virsh(args: string[], seconds: number, signal: AbortSignal, document?: string): Promise<string> {
    const { uri, domain, ssh } = this.config;
    const where = ssh?.host ?? 'this machine';
    const deadline = performance.now() + SNAPSHOT_SECONDS * 1000;
    for (;;) {
      const words = ['--connect', uri, ...args];
      const { code, stdout, stderr } = await (document === undefined
        ? this.host.exec('virsh', words, seconds, signal)
        : this.host.exec('sh', ['-c', 'printf %s "$0" | virsh "$@" /dev/stdin', document, ...words], seconds, signal));
      if (code === 0) return stdout;
      if (code === NOT_FOUND) {
        throw new Refusal(`virsh is not installed on ${where}.`, 'Install libvirt-clients (libvirt-client on RHEL).');
      }
      if (/failed to get domain '.*'\s*$|Domain not found/.test(stderr)) {
        throw new Refusal(
          `There is no domain ${domain} at ${uri} on ${where}.`,
          `Set stig.vm.domain to a name from \`virsh --connect ${uri} list --all\`.`,
        );
      }
      if (!BUSY.test(stderr) || performance.now() > deadline) {
        throw new Outage('hypervisor', `virsh ${args[0]} failed on ${where}: ${stderr.trim().replaceAll('\n', ' ')}`);
      }
      await pause(2, signal);
    }
  }
}
