/** What a domain's XML says about its disks, firmware, memory and console. */
import { type Element, child, children, textOf } from '../../xml/parse.js';

export function devices(domain: Element, name: string): Element[] {
  return children(child(domain, 'devices'), name);
}

export function writableDisks(domain: Element): Element[] {
  return devices(domain, 'disk').filter((disk) => !child(disk, 'readonly') && !isEmptyDrive(disk));
}

function isEmptyDrive(disk: Element): boolean {
  return disk.attributes.device === 'floppy' && !child(disk, 'source');
}

/** A UEFI domain's variables. `file` is absent where they are kept elsewhere. */
export function variablesOf(domain: Element): { file?: string; format: string } | undefined {
  const node = child(child(domain, 'os'), 'nvram');
  const file = child(node, 'source')?.attributes.file ?? (textOf(node).trim() || undefined);
  return node && { file, format: node.attributes.format ?? 'raw' };
}

export interface Obstacle {
  what: string;
  cure: string;
}

/** QEMU 10 aborts as it writes a snapshot's memory into an encrypted image, and a plain one must not hold that memory. */
export const ENCRYPTED: Obstacle = {
  what: 'a disk is encrypted, and QEMU can crash as it writes a snapshot into such a disk',
  cure: 'Encrypt the storage under the disk instead, if you want snapshots.',
};

function diskObstacle(disk: Element): Obstacle | undefined {
  if (child(disk, 'encryption') ?? child(child(disk, 'source'), 'encryption')) return ENCRYPTED;
  const name = `disk ${child(disk, 'target')?.attributes.dev ?? ''}`;
  const format = child(disk, 'driver')?.attributes.type ?? 'raw';
  const { snapshot = 'internal' } = disk.attributes;
  if (format !== 'qcow2') {
    const cure = `Shut the domain down, convert ${name} with \`qemu-img convert -O qcow2\` and point the domain at the copy.`;
    return { what: `${name} is ${format}, not qcow2`, cure };
  }
  if (snapshot === 'internal') return undefined;
  return { what: `${name} has snapshot='${snapshot}'`, cure: 'Remove that attribute with `virsh edit`.' };
}

/** `format` is that of the UEFI variables. */
export function firmwareObstacle(
  domain: Element,
  [major = 0, minor = 0]: number[],
  format = variablesOf(domain)?.format,
): Obstacle | undefined {
  const os = child(domain, 'os');
  if (os?.attributes.firmware !== 'efi' && child(os, 'loader')?.attributes.type !== 'pflash') return undefined;
  if (major < 10 || (major === 10 && minor < 10)) {
    const what = `it boots by UEFI, and libvirt ${major}.${minor} cannot restore snapshots of such a domain`;
    return { what, cure: 'Use libvirt 10.10 or later, or BIOS firmware.' };
  }
  if (format !== 'raw') return undefined;
  return { what: 'its UEFI variables are in a raw file', cure: "Convert the file and set <nvram format='qcow2'>." };
}

/** Why a running snapshot of this domain could not be taken, or would not bring all of it back. */
export function snapshotObstacles(domain: Element, libvirtVersion: number[]): Obstacle[] {
  const disks = writableDisks(domain);
  const found = [...disks.map(diskObstacle), firmwareObstacle(domain, libvirtVersion)];
  if (disks.length === 0) found.push({ what: 'it has no writable disk', cure: 'Give it a qcow2 disk.' });
  if (devices(domain, 'hostdev').some((device) => device.attributes.type !== 'usb')) {
    found.push({ what: 'a host device is passed through to it', cure: 'Detach the device for the run.' });
  }
  if (devices(domain, 'filesystem').length > 0) {
    found.push({ what: 'it shares a folder with its host', cure: 'Detach the <filesystem> device for the run.' });
  }
  return found.filter((obstacle) => obstacle !== undefined);
}

/** The `<source>` of the first writable disk, where QEMU puts the memory of each snapshot. */
export function snapshotStore(domain: Element): Record<string, string> {
  return child(writableDisks(domain)[0], 'source')?.attributes ?? {};
}

/** libvirt always prints memory in KiB. */
export function memoryBytes(domain: Element): number {
  return Number(textOf(child(domain, 'memory'))) * 1024;
}

export function consoleLog(domain: Element): string | undefined {
  return [...devices(domain, 'serial'), ...devices(domain, 'console')]
    .flatMap((port) => [
      child(port, 'log')?.attributes.file,
      port.attributes.type === 'file' ? child(port, 'source')?.attributes.path : undefined,
    ])
    .find((path) => path !== undefined);
}
