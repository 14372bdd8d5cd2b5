/** Finds out, without copying or changing anything, how a domain is to be cloned, or all the reasons why it cannot be. */
import { dirname } from 'node:path';
import { Outage, Refusal, size } from '../../../../appliance/sdk.js';
import { type Element, child, descendants } from '../../xml/parse.js';
import {
  type Obstacle,
  ENCRYPTED,
  devices,
  firmwareObstacle,
  memoryBytes,
  variablesOf,
  writableDisks,
} from '../hypervisor/domain.js';
import type { Virsh } from '../hypervisor/virsh.js';
import { identify, requireSameMachine } from '../platform/identify.js';
import type { SshConfig, VmConfig } from '../ssh/config.js';
import { linesOf, script } from '../ssh/scripts.js';
import type { Guest } from '../ssh/types.js';
import {
  type Address,
  type ClonePlan,
  ELSEWHERE,
  cloneDefinition,
  diskName,
  encryptionOf,
} from './clone-definition.js';

const ADDRESS = script(import.meta.url, 'address.sh');
/** A run keeps four snapshots at most, each with the clone's memory, and wants room for three more. */
const SNAPSHOTS = 7;
const SPARE_MEMORY = 512 * 2 ** 20;
/** SELinux lets QEMU use the first, and virtlogd write in the second. */
const [IMAGES, LOGS] = ['/var/lib/libvirt/images', '/var/log/libvirt/qemu'];
/** PCI's classes of storage controllers and of Fibre Channel. */
const STORAGE_CLASS = /^0x(?:01|0c04)/;

/** Asks the running server what would keep a copy of it from booting, with no network and none of its host's devices. */
export type BootCheck = (guest: Guest, signal: AbortSignal) => Promise<Obstacle[]>;

export interface Original {
  ssh: SshConfig;
  vm: VmConfig;
  machine: Virsh;
  bootCheck: BootCheck;
}

/** Why a clone would have no snapshots. Its disks are always qcow2, whatever the server's are. */
export async function withoutSnapshots(machine: Virsh, signal: AbortSignal): Promise<Obstacle | undefined> {
  const domain = await machine.definition(signal);
  if (writableDisks(domain).some(encryptionOf)) return ENCRYPTED;
  const obstacle = firmwareObstacle(domain, await machine.version(signal), 'qcow2');
  const { file, format } = variablesOf(domain) ?? {};
  if (obstacle || !file || format === 'qcow2') return obstacle;
  if ((await machine.host.exec('qemu-img', ['info', '-U', '-f', 'raw', file], 60, signal)).code === 0) return undefined;
  return {
    what: `its UEFI variables are in a raw file, which qemu-img cannot read to convert them`,
    cure: `Install qemu-img on the hypervisor, and let stigwright's account there read ${file}.`,
  };
}

/** Where the clone's disks and its console's log go. */
export async function placesFor(
  { vm, machine }: Original,
  name: string,
  signal: AbortSignal,
): Promise<Pick<ClonePlan, 'folder' | 'log'>> {
  const folder = vm.clone_folder ?? (await usualFolder(machine, signal));
  return { folder, log: `${vm.uri.includes('/session') ? folder : LOGS}/${name}-console.log` };
}

async function usualFolder(machine: Virsh, signal: AbortSignal): Promise<string> {
  const sources = writableDisks(await machine.definition(signal)).map((disk) => child(disk, 'source')?.attributes);
  for (const dev of sources.flatMap((source) => source?.dev ?? [])) {
    const below = await machine.host.exec('lsblk', ['--inverse', '-no', 'TYPE', dev], 60, signal);
    if (below.code === 0 && !linesOf(below.stdout).includes('crypt')) continue;
    throw new Refusal(
      `The hypervisor may encrypt ${dev}, and a copy of it would be plain.`,
      'Set stig.vm.clone_folder to a folder on encrypted storage.',
    );
  }
  const file = sources.find((source) => source?.file)?.file;
  return file ? dirname(file) : IMAGES;
}

/** Storage that does not pass through QEMU's block layer, from which the copies are taken. */
export function storageObstacles(domain: Element): Obstacle[] {
  const variables = variablesOf(domain);
  const found = [
    ...writableDisks(domain)
      .filter(({ attributes }) => !/^(?:file|block|volume|network|nvme)$/.test(attributes.type ?? 'file'))
      .map((disk) => `disk ${diskName(disk)} is of the type ${disk.attributes.type}, which libvirt cannot copy`),
    ...devices(domain, 'hostdev')
      .filter((device) => /^scsi/.test(device.attributes.type ?? '') || child(device, 'boot'))
      .map(({ attributes }) => `the host's ${attributes.type} storage is passed through to it, and cannot be copied`),
    ...devices(domain, 'memory')
      .filter((device) => descendants(device, 'path').length > 0)
      .map(({ attributes }) => `its ${attributes.model} memory holds data that cannot be copied`),
  ];
  if (writableDisks(domain).length === 0) found.push('it has no writable disk');
  if (variables && !variables.file) found.push('its UEFI variables are not in a file');
  return found.map((what) => ({ what, cure: ELSEWHERE }));
}

/** Other devices of the host are left out of the clone, and its health checks say what it lacks. */
async function controllerObstacles(domain: Element, machine: Virsh, signal: AbortSignal): Promise<Obstacle[]> {
  const found: Obstacle[] = [];
  for (const device of devices(domain, 'hostdev').filter(({ attributes }) => attributes.type === 'pci')) {
    const at = child(child(device, 'source'), 'address')?.attributes ?? {};
    const place = `${at.domain}:${at.bus}:${at.slot}.${at.function}`.replaceAll('0x', '');
    const { code, stdout } = await machine.host.exec('cat', [`/sys/bus/pci/devices/${place}/class`], 60, signal);
    if (code !== 0 || STORAGE_CLASS.test(stdout))
      found.push({ what: `the host's device ${place} may have disks, which cannot be copied`, cure: ELSEWHERE });
  }
  return found;
}

/** The most that the copies can take, by `domstats --block --backing`, which lists each layer under its disk's name. */
export function copiedBytes(stats: string, disks: string[]): number {
  const value = (at: string, key: string): number =>
    Number(new RegExp(`block\\.${at}\\.${key}=(\\d+)`).exec(stats)?.[1] ?? 0);
  const layers = [...stats.matchAll(/block\.(\d+)\.name=(\S+)/g)];
  return disks.reduce((total, disk) => {
    const own = layers.flatMap(([, at = '', name]) => (name === disk ? at : []));
    const held = own.reduce((sum, at) => sum + (value(at, 'physical') || value(at, 'capacity')), 0);
    return total + Math.min(held, value(own[0] ?? '', 'capacity') || held);
  }, 0);
}

async function roomObstacles(
  domain: Element,
  machine: Virsh,
  { folder, snapshots }: Pick<ClonePlan, 'folder' | 'snapshots'>,
  signal: AbortSignal,
): Promise<Obstacle[]> {
  const found: Obstacle[] = [];
  const memory = memoryBytes(domain);
  const { stdout } = await machine.host.exec('cat', ['/proc/meminfo'], 60, signal);
  const available = Number(/MemAvailable:\s*(\d+)/.exec(stdout)?.[1] ?? 0) * 1024;
  if (available < memory + SPARE_MEMORY) {
    const what = `a clone needs ${size(memory + SPARE_MEMORY)} of memory, and the hypervisor has ${size(available)} to spare`;
    found.push({ what, cure: 'Free some memory, or rehearse on a VM like it elsewhere and use `apply --from`.' });
  }
  if ((await machine.host.exec('test', ['-w', `${folder}/.`], 60, signal)).code !== 0) {
    const cure = "Set stig.vm.clone_folder to a folder in which both QEMU and the hypervisor's account may write.";
    return [...found, { what: `nothing can be written in ${folder}`, cure }];
  }
  const stats = await machine.onDomain('domstats', ['--block', '--backing'], signal);
  const needed = copiedBytes(stats, writableDisks(domain).map(diskName)) + (snapshots ? SNAPSHOTS * memory : 0);
  const free = await machine.freeBytes({ file: `${folder}/copy` }, signal);
  if (free >= needed) return found;
  const what = `a clone needs ${size(needed)} in ${folder}, where ${size(free)} are free, and a full disk could stop the server`;
  return [...found, { what, cure: 'Free some space, or set stig.vm.clone_folder.' }];
}

async function addressOf(guest: Guest, ssh: SshConfig, signal: AbortSignal): Promise<Address> {
  const { stdout } = await guest.run({ script: ADDRESS, seconds: 600 }, signal);
  const [listed = '', ...rest] = stdout.toString().split('\n');
  const ports = listed.split(' ').filter(Boolean).map(Number);
  const addresses = linesOf(rest.join('\n')).map((line) => line.split(/[/ ]/));
  const [ip, prefix, mac] = addresses.find(([one]) => one === ssh.host) ?? addresses[0] ?? [];
  if (!ip || !mac) throw new Refusal('The server has no IPv4 address, by which its clone is reached.', 'Give it one.');
  return { ip, mac, prefix: Number(prefix), port: ports.includes(ssh.port) ? ssh.port : (ports[0] ?? 22) };
}

/** libvirt works out QEMU's whole command line, which defines nothing and needs none of the copies. */
async function definitionObstacles(definition: string, machine: Virsh, signal: AbortSignal): Promise<Obstacle[]> {
  try {
    await machine.withDocument(['domxml-to-native', 'qemu-argv', '--xml'], definition, signal);
    return [];
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    // Where libvirt itself is away, this throws.
    await machine.state(signal);
    return [{ what: `libvirt does not take its clone's definition (${error.message})`, cure: ELSEWHERE }];
  }
}

/** Throws the `Refusal` that both `rehearse` and `doctor` show. `guest` reaches the server itself. */
export async function planClone(
  original: Original,
  guest: Guest,
  chosen: Omit<ClonePlan, 'address'>,
  signal: AbortSignal,
): Promise<{ domain: Element; plan: ClonePlan; definition: string }> {
  const { ssh, vm, machine, bootCheck } = original;
  const state = await machine.state(signal);
  if (state !== 'running')
    throw new Refusal(`The domain ${vm.domain} is ${state}.`, 'Start it: a clone is made of a running server.');
  requireSameMachine((await identify(guest, signal))('uuid'), (await machine.facts(signal)).uuid, original);
  const domain = await machine.definition(signal);
  const obstacles = [
    ...storageObstacles(domain),
    ...(await controllerObstacles(domain, machine, signal)),
    ...(await roomObstacles(domain, machine, chosen, signal)),
    ...(await bootCheck(guest, signal)),
  ];
  const plan = { ...chosen, address: await addressOf(guest, ssh, signal) };
  const definition = cloneDefinition(domain, plan);
  if (obstacles.length === 0) obstacles.push(...(await definitionObstacles(definition, machine, signal)));
  if (obstacles.length === 0) return { domain, plan, definition };
  throw new Refusal(
    `The domain ${vm.domain} cannot be cloned: ${obstacles.map(({ what }) => what).join('; ')}.`,
    [...new Set(obstacles.map(({ cure }) => cure))].join(' '),
  );
}
