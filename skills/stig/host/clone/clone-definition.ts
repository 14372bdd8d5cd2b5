/**
 * The definition of a rehearsal's clone. It is built from what is known to be harmless, so that a device which could
 * reach the server's disks, peers or consoles is left out, whatever it is. Of a device that is kept, only what the
 * guest sees is kept: how the host serves it is left out too, and with that all its references to the rest of the domain.
 */
import { Refusal } from '../../../../appliance/sdk.js';
import { leaf, serialise, tag } from '../../xml/write.js';
import { type Element, child, childText, children, descendants } from '../../xml/parse.js';
import { devices, variablesOf, writableDisks } from '../hypervisor/domain.js';

const QEMU = 'http://libvirt.org/schemas/domain/qemu/1.0';
const KEPT = ['maxMemory', 'memory', 'currentMemory', 'cpu', 'features', 'clock', 'pm'];
const KEPT_DEVICES = ['emulator', 'controller', 'hub', 'video', 'memballoon', 'memory', 'iommu'];
const SEEN_OF_A_DISK = ['target', 'serial', 'wwn', 'vendor', 'product', 'blockio', 'geometry', 'boot', 'address'];
/** These name the host's threads, nodes and graphics cards. */
const HOST_SIDE = ['driver', 'source', 'acceleration', 'alias'];
const CARDS: Record<string, string> = { virtio: 'virtio-net-pci' };

export const ELSEWHERE = 'Rehearse on a VM that is like it, and use `apply --from`.';

/** Where the server takes our SSH connection, as it sees that itself. */
export interface Address {
  mac: string;
  ip: string;
  prefix: number;
  port: number;
}

export interface ClonePlan {
  name: string;
  uuid: string;
  folder: string;
  /** The console's log. */
  log: string;
  snapshots: boolean;
  address: Address;
  /** On the hypervisor's loopback address. */
  port: number;
}

export const diskName = (disk: Element): string => child(disk, 'target')?.attributes.dev ?? '';
export const copyOf = (disk: Element, { folder, name }: Pick<ClonePlan, 'folder' | 'name'>): string =>
  `${folder}/${name}-${diskName(disk)}.qcow2`;

/** Raw UEFI variables are converted into this file, since libvirt takes no snapshot of them and converts none. */
export function convertedVariables(domain: Element, { folder, name, snapshots }: ClonePlan): string | undefined {
  return snapshots && variablesOf(domain)?.format === 'raw' ? `${folder}/${name}-variables.qcow2` : undefined;
}

/** The encryption of a disk's copy, with the secret of the first of its layers that has any. */
export function encryptionOf(disk: Element): string {
  const [found] = descendants(disk, 'encryption');
  const secret = child(found, 'secret');
  return found ? tag('encryption', { format: 'luks' }, secret ? serialise(secret) : '') : '';
}

function asSeen(node: Element): Element {
  const seen = node.children.filter((part) => typeof part === 'string' || !HOST_SIDE.includes(part.name));
  return { ...node, children: seen.map((part) => (typeof part === 'string' ? part : asSeen(part))) };
}

function only(node: Element, names: string[]): string[] {
  return children(node).flatMap((part) => (names.includes(part.name) ? serialise(part) : []));
}

/** QEMU's own network stack, which with `restrict=on` passes no packet to the host or beyond. */
function network(id: string, { address, port }: ClonePlan, isOurs: boolean): string {
  const cutOff = `user,id=${id},restrict=on,ipv6=off`;
  if (!isOurs) return cutOff;
  const dotted = (number: number): string => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');
  const own = address.ip.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
  const prefix = Math.min(address.prefix, 29);
  const net = own - (own % 2 ** (32 - prefix));
  const [host = 0, dns = 0] = [net + 2, net + 3, net + 1].filter((one) => one !== own);
  const subnet = `net=${dotted(net)}/${prefix},host=${dotted(host)},dns=${dotted(dns)},dhcpstart=${address.ip}`;
  return `${cutOff},${subnet},hostfwd=tcp:127.0.0.1:${port}-${address.ip}:${address.port}`;
}

/** Each card keeps its address and its slot, by which the system knows it. */
function cards(domain: Element, plan: ClonePlan): string[] {
  const pci = devices(domain, 'controller').find(({ attributes }) => attributes.model === 'pcie-root') ? 'pcie' : 'pci';
  return devices(domain, 'interface').flatMap((card, at) => {
    const mac = child(card, 'mac')?.attributes.address;
    const model = child(card, 'model')?.attributes.type ?? 'virtio';
    const { type, bus = '0', slot, function: part } = child(card, 'address')?.attributes ?? {};
    const place = type === 'pci' && {
      bus: Number(bus) === 0 ? `${pci}.0` : `pci.${Number(bus)}`,
      addr: `${slot}.${part}`,
    };
    const device = { driver: CARDS[model] ?? model, netdev: `clone${at}`, mac, romfile: '', ...place };
    return ['-netdev', network(`clone${at}`, plan, mac === plan.address.mac), '-device', JSON.stringify(device)];
  });
}

/** Of QEMU's own arguments, only network cards are understood. The first is taken for ours, if libvirt has none. */
function passedThrough(domain: Element, plan: ClonePlan, found: boolean): string[] {
  const words = children(child(domain, 'commandline'), 'arg').map(({ attributes }) => attributes.value ?? '');
  const kept: string[] = [];
  for (let at = 0; at < words.length; at += 2) {
    const [option = '', value = ''] = words.slice(at, at + 2);
    const id = option === '-netdev' && /(?:^|,)id=([\w-]+)/.exec(value)?.[1];
    if (id) kept.push(option, network(id, plan, !found && !kept.includes('-netdev')));
    else if (option === '-device' && /,netdev=/.test(value)) kept.push(option, value);
    else {
      throw new Refusal(
        `The domain passes "${option} ${value}" to QEMU, so a clone of it might not be cut off from the network.`,
        ELSEWHERE,
      );
    }
  }
  return kept;
}

function disk(node: Element, domain: Element, plan: ClonePlan): string {
  const seen = only(node, SEEN_OF_A_DISK);
  if (!writableDisks(domain).includes(node)) {
    const driver = tag('driver', { name: 'qemu', type: child(node, 'driver')?.attributes.type });
    const { type, device } = node.attributes;
    const source = only(node, ['source', 'backingStore', 'auth', 'encryption', 'readonly']);
    return tag('disk', { type, device }, driver, ...source, ...seen);
  }
  return tag(
    'disk',
    { type: 'file', device: node.attributes.device === 'floppy' ? 'floppy' : 'disk' },
    tag('driver', { name: 'qemu', type: 'qcow2', cache: 'unsafe' }),
    tag('source', { file: copyOf(node, plan) }, encryptionOf(node)),
    ...seen,
  );
}

function variables(domain: Element, plan: ClonePlan): string {
  const converted = convertedVariables(domain, plan);
  if (converted) return leaf('nvram', converted, { format: 'qcow2' });
  const { file, format } = variablesOf(domain) ?? {};
  // libvirt gives the clone a copy of its template.
  return file ? tag('nvram', { template: file, templateFormat: format, format }) : '';
}

/** The loader that libvirt has chosen for the server is named outright, so that it chooses no other. */
function firmware(domain: Element, plan: ClonePlan): string {
  const os = child(domain, 'os');
  const kept = os ? only(os, ['type', 'loader', 'boot', 'bootmenu', 'kernel', 'initrd', 'cmdline']) : [];
  return tag('os', {}, ...kept, variables(domain, plan));
}

export function cloneDefinition(domain: Element, plan: ClonePlan): string {
  const own = cards(domain, plan);
  const args = [
    ...own,
    ...passedThrough(
      domain,
      plan,
      own.some((word) => word.includes('hostfwd=')),
    ),
  ];
  if (!args.some((word) => word.includes('hostfwd='))) {
    throw new Refusal(
      `No network card of the domain has the server's MAC address ${plan.address.mac}.`,
      'See that stig.vm.domain names the server at stig.ssh.host.',
    );
  }
  const parts = [
    ...KEPT_DEVICES.flatMap((name) =>
      devices(domain, name).map((device) => serialise(name === 'iommu' ? device : asSeen(device))),
    ),
    ...devices(domain, 'disk').map((one) => disk(one, domain, plan)),
    ...devices(domain, 'input').flatMap((one) =>
      /^(?:keyboard|mouse|tablet)$/.test(one.attributes.type ?? '') ? serialise(asSeen(one)) : [],
    ),
    ...devices(domain, 'channel').flatMap((one) =>
      one.attributes.type === 'unix' ? tag('channel', { type: 'unix' }, ...only(one, ['target', 'address'])) : [],
    ),
    ...devices(domain, 'rng').map((one) =>
      tag('rng', { model: 'virtio' }, leaf('backend', '/dev/urandom', { model: 'random' }), ...only(one, ['address'])),
    ),
    tag('serial', { type: 'file' }, tag('source', { path: plan.log })),
  ];
  return tag(
    'domain',
    { type: domain.attributes.type, 'xmlns:qemu': QEMU },
    leaf('name', plan.name),
    leaf('uuid', plan.uuid),
    leaf('title', 'A throwaway clone on which stigwright rehearses'),
    ...only(domain, KEPT),
    leaf('vcpu', childText(domain, 'vcpu') || '1', { current: child(domain, 'vcpu')?.attributes.current }),
    firmware(domain, plan),
    tag('devices', {}, ...parts),
    tag('qemu:commandline', {}, ...args.map((value) => tag('qemu:arg', { value }))),
  );
}
